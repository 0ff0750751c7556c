#ifndef REPORT_ANALYZE_STACKS_H
#define REPORT_ANALYZE_STACKS_H

/* The stacks that `glprof run --cpu` has sampled: a tree of calls, and the time at each node. It
 * points at the reader's strings. */

#include "report/analyze/rows.h"
#include "util/buffer.h"

#define NO_NODE UINT32_MAX
#define DEEPEST_STACK 256

struct call_node {
	const char *function, *module;
	uint32_t parent; /* NO_NODE for a thread; else always an earlier node */
	uint16_t depth;
	uint8_t kind;
};

static inline bool call_node_is_idle(const struct call_node *node) {
	return node->kind == NODE_ASLEEP || node->kind == NODE_QUEUED;
}

/* All zero is empty. */
struct stack_tree {
	ARRAY(struct call_node) nodes;
	size_t first; /* the node with the id 1, in a file that joins several reports */
};

/* Needs every line of the report. */
void stack_tree_add(struct stack_tree *tree, const struct frame *frame);

/* Of a sample in the last line that was added; NO_NODE if the report never described it. */
uint32_t stack_tree_find(const struct stack_tree *tree, const struct cpu_sample *sample);

/* Fills `path` from the thread down to the node, and returns its length. */
size_t stack_tree_path(const struct stack_tree *tree, uint32_t node, uint32_t path[DEEPEST_STACK]);

struct kept_sample {
	int64_t at_ns;
	uint32_t node, thread;
	float ms;
};

/* The samples of the frames that count. All zero is empty. */
struct cpu_profile {
	struct stack_tree tree;
	ARRAY(struct kept_sample) samples; /* by time, after cpu_profile_close() */
	double frames;                     /* that were sampled */
};

void cpu_profile_add(struct cpu_profile *profile, const struct frame *frame);
void cpu_profile_close(struct cpu_profile *profile);
void cpu_profile_finish(struct cpu_profile *profile);

/* The first sample at or after that time. */
size_t cpu_profile_seek(const struct cpu_profile *profile, int64_t ns);

/* The deepest function that explains most of what a frame's thread has more of than in its
 * neighbours. `function` is NULL if there is none. */
struct blame {
	const struct call_node *function, *caller;
	double ms; /* all that the frame has of it, as a flame graph shows it */
	bool asleep;
	const char *library; /* another module, in whose many functions most of that lies; or NULL */
	const struct call_node *second; /* one more that has a part in it, and a name; or NULL */
	double second_ms;
};

struct blame cpu_profile_blame(const struct cpu_profile *profile, struct frame_row *const *rows,
                               size_t count, size_t at, int64_t excess_ns);

/* "collect_garbage (libgame.so)" */
void call_node_add_name(struct buffer *out, const struct call_node *node);

#endif
