#ifndef CLI_FILES_SPOOL_H
#define CLI_FILES_SPOOL_H

/* The unwound stacks of one process wait in a file until they go into its reports. A snapshot reads
 * it while it grows. */

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

#include "report/format/frame.h"
#include "util/buffer.h"
#include "util/intern.h"

/* `prefix` is the value of STACKS_VARIABLE; `pid` and `origin_ns` are as the run key has them. The
 * file begins with the time at which sampling began. */
FILE *spool_create(const char *prefix, pid_t pid, int64_t origin_ns, int64_t began_ns);

/* A node comes before the samples that need it. Samples come by time, on CLOCK_MONOTONIC. */
void spool_add_node(FILE *spool, const struct stack_node *node);
void spool_add_sample(FILE *spool, const struct cpu_sample *sample);

/* All zero has no samples to give. */
struct spool_reader {
	FILE *file;
	int64_t origin_ns, began_ns, last_swap_ns;
	uint32_t swapping_context;
	struct cpu_sample next; /* none if its stack is 0 */
	ARRAY(struct cpu_sample) samples;
	ARRAY(struct stack_node) nodes;
	size_t nodes_given;
	struct intern_table strings;
};

/* Returns false if that run has none. spool_close() follows either way. */
bool spool_open(struct spool_reader *reader, const char *prefix, const json_t *run);
void spool_close(struct spool_reader *reader);

/* Takes each line of the report in turn, and gives it its samples and the nodes that they add. */
void spool_fill(struct spool_reader *reader, struct frame *frame);

#endif
