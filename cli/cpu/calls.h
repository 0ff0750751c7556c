#ifndef CLI_CPU_CALLS_H
#define CLI_CPU_CALLS_H

/* Turns the addresses of one process's stacks into a tree of named calls. */

#include "cli/cpu/image.h"
#include "report/format/frame.h"
#include "util/intern.h"

/* All zero but for the first two members is empty. */
struct call_tree {
	struct image *image;
	const char *lookups; /* see entry_add_name() */
	ARRAY(struct stack_node) nodes;
	struct edge *edges;
	struct place *places; /* what is known of addresses */
	unsigned generation;  /* of the image, for those */
	struct intern_table strings;
};

void call_tree_finish(struct call_tree *tree);

/* Returns the id of the stack's last node, or 0 when memory is short. */
uint32_t call_tree_add(struct call_tree *tree, const char *thread_name, const struct trace *trace,
                       bool asleep);

/* Which GL function a call site calls. Dispatch stubs jump on and leave no frame, and drivers have
 * no symbols, so this reads the caller's code. It knows x86 only.
 * `lookups` is the file in which the library notes what the program has looked up (see notes.h).
 * Adds the name, or nothing. */
void entry_add_name(struct buffer *out, const struct image *image, uint64_t return_address,
                    const char *lookups);

#endif
