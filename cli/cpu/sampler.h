#ifndef CLI_CPU_SAMPLER_H
#define CLI_CPU_SAMPLER_H

/* Unwinds the samples that the processes of a launch take of themselves, and adds those of their
 * sleeping render threads. The results go to spools. */

#include <sys/types.h>

#include "protocol/samples.h"
#include "util/array.h"

/* All zero but for the first two members is ready. */
struct cpu_sampler {
	const char *lookups; /* see entry_add_name() */
	const char *prefix;  /* see spool.h */
	ARRAY(struct sampled_process *) processes;
	int64_t last_ns;
	unsigned short random[3];
	/* What went wrong. */
	bool denied;     /* the system does not let us look into a process */
	int spool_error; /* an errno, or 0 */
	uint64_t taken, missed;
	struct snapshot snapshot;
};

/* Takes over the memory that a process has handed us. */
void cpu_sampler_add(struct cpu_sampler *sampler, pid_t pid, int fd);

/* Returns when it is next due. */
int64_t cpu_sampler_tick(struct cpu_sampler *sampler);

/* Takes the last samples, closes the spools, and forgets all processes. It may be used again. */
void cpu_sampler_finish(struct cpu_sampler *sampler);

#endif
