#include "report/analyze/stacks.h"

#include "util/text.h"

#define BLAMED_SHARE 0.6
#define LEAST_EXPLAINED 0.4 /* of a hitch's excess */
#define FEWEST_SAMPLES 2
#define SECOND_SHARE 0.08 /* of the excess */

void stack_tree_add(struct stack_tree *tree, const struct frame *frame) {
	for (size_t i = 0; i < frame->stack_count; i++) {
		const struct stack_node *node = &frame->stacks[i];
		tree->first = node->id == 1 ? tree->nodes.count : tree->first;
		if (tree->first + node->id != tree->nodes.count + 1) {
			continue;
		}
		struct call_node own = {node->function, node->module, NO_NODE, .kind = node->kind};
		if (node->parent > 0 && node->parent < node->id) {
			own.parent = (uint32_t)tree->first + node->parent - 1;
			const struct call_node *parent = &tree->nodes.items[own.parent];
			own.parent = parent->depth + 1 < DEEPEST_STACK ? own.parent : parent->parent;
			own.depth = tree->nodes.items[own.parent].depth + 1;
		}
		array_add(&tree->nodes, own);
	}
}

uint32_t stack_tree_find(const struct stack_tree *tree, const struct cpu_sample *sample) {
	bool known = sample->stack > 0 && sample->stack <= tree->nodes.count - tree->first;
	return known ? (uint32_t)tree->first + sample->stack - 1 : NO_NODE;
}

size_t stack_tree_path(const struct stack_tree *tree, uint32_t node, uint32_t path[DEEPEST_STACK]) {
	size_t length = tree->nodes.items[node].depth + 1U;
	for (size_t i = length; i-- > 0; node = tree->nodes.items[node].parent) {
		path[i] = node;
	}
	return length;
}

void cpu_profile_add(struct cpu_profile *profile, const struct frame *frame) {
	profile->frames += frame->sampled;
	for (const struct cpu_sample *each = frame->samples;
	     each != NULL && each < frame->samples + frame->sample_count; each++) {
		struct kept_sample sample = {each->at_ns, stack_tree_find(&profile->tree, each),
		                             each->thread, (float)to_ms(each->ns)};
		if (sample.node != NO_NODE) {
			array_add(&profile->samples, sample);
		}
	}
}

static int by_time(const void *a, const void *b) {
	return ORDER(((const struct kept_sample *)a)->at_ns, ((const struct kept_sample *)b)->at_ns);
}

void cpu_profile_close(struct cpu_profile *profile) {
	array_sort(&profile->samples, by_time);
}

void cpu_profile_finish(struct cpu_profile *profile) {
	array_finish(&profile->tree.nodes);
	array_finish(&profile->samples);
}

size_t cpu_profile_seek(const struct cpu_profile *profile, int64_t ns) {
	size_t low = 0;
	for (size_t high = profile->samples.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (profile->samples.items[middle].at_ns < ns) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

/* What a frame's thread has at or below one node. */
struct weight {
	double ms, asleep_ms;
	size_t samples;
};

static struct weight weight_of(const struct cpu_profile *profile, const struct frame_row *row,
                               uint32_t node) {
	const struct call_node *nodes = profile->tree.nodes.items;
	struct weight weight = {0};
	for (size_t i = cpu_profile_seek(profile, row->start_ns);
	     i < profile->samples.count && profile->samples.items[i].at_ns < row_end_ns(row); i++) {
		const struct kept_sample *sample = &profile->samples.items[i];
		uint32_t above = sample->thread == row->thread ? sample->node : NO_NODE;
		while (above != NO_NODE && above > node) {
			above = nodes[above].parent;
		}
		if (above == node) {
			weight.ms += sample->ms;
			weight.asleep_ms += nodes[sample->node].kind == NODE_ASLEEP ? sample->ms : 0;
			weight.samples++;
		}
	}
	return weight;
}

/* No one is helped by hearing of libc's sleep or its memcpy. */
static bool is_telling(const struct call_node *node) {
	return node->kind != NODE_THREAD && !call_node_is_idle(node) &&
	       node->kind != NODE_NOT_UNWOUND &&
	       strncmp(or_empty(node->module), "libc.so", strlen("libc.so")) != 0 &&
	       strcmp(or_empty(node->module), "[vdso]") != 0;
}

static double excess_of(const struct cpu_profile *profile, struct frame_row *const *rows,
                        size_t count, size_t at, uint32_t node) {
	double usual_ms = 0;
	for (size_t i = 0; i < count; i++) {
		usual_ms += i != at && !rows[i]->hitch
		                ? weight_of(profile, rows[i], node).ms / (double)(count - 1)
		                : 0;
	}
	return weight_of(profile, rows[at], node).ms - usual_ms;
}

/* Of a sample below `blamed`: the module of the innermost function that the program answers for. */
static const char *module_below(const struct call_node *nodes, uint32_t node, uint32_t blamed) {
	const char *module = NULL;
	for (; node != NO_NODE && node > blamed; node = nodes[node].parent) {
		if (nodes[node].kind == NODE_ENTRY) {
			module = NULL;
		} else if (module == NULL && is_telling(&nodes[node])) {
			module = nodes[node].module;
		}
	}
	return node == blamed ? or_empty(module) : NULL;
}

/* A garbage collector spreads its time over many functions. This is Boyer and Moore's majority
 * vote, and a second pass that counts the winner's votes. */
static const char *main_library(const struct cpu_profile *profile, size_t first, size_t end,
                                const struct call_node *blamed) {
	const struct call_node *nodes = profile->tree.nodes.items;
	const char *leader = "";
	int64_t lead = 0;
	for (int pass = 0; pass < 2; pass++) {
		lead = 0;
		for (size_t i = first; i < end; i++) {
			const char *module =
			    module_below(nodes, profile->samples.items[i].node, (uint32_t)(blamed - nodes));
			leader = pass == 0 && lead == 0 && module != NULL ? module : leader;
			lead += module == NULL ? 0 : strcmp(module, leader) == 0 ? 1 : -1;
		}
	}
	return lead > 0 && leader[0] != '\0' && strcmp(leader, or_empty(blamed->module)) != 0 ? leader
	                                                                                      : NULL;
}

/* The function of a stripped file is called by that file and an offset. */
static bool repeats_module(const struct call_node *node) {
	return node->module != NULL && strncmp(node->function, node->module, strlen(node->module)) == 0;
}

/* Of a sample's path: the outermost function that has a name, and does not lead to `blamed`. */
static uint32_t named_branch(const struct stack_tree *tree, uint32_t leaf, uint32_t blamed) {
	const struct call_node *nodes = tree->nodes.items;
	uint32_t found = NO_NODE;
	for (uint32_t node = leaf; node != NO_NODE; node = nodes[node].parent) {
		while (blamed != NO_NODE && blamed > node) {
			blamed = nodes[blamed].parent;
		}
		if (blamed == node) {
			break;
		}
		if (nodes[node].kind == NODE_DRIVER || nodes[node].kind == NODE_GLPROF ||
		    nodes[node].kind == NODE_ENTRY) {
			found = NO_NODE;
		} else if (is_telling(&nodes[node]) && nodes[node].module != NULL &&
		           !repeats_module(&nodes[node])) {
			found = node;
		}
	}
	return found;
}

/* In a stripped program, a smaller part that has a name often says more than the largest. */
static void find_second(struct blame *blame, const struct cpu_profile *profile,
                        struct frame_row *const *rows, size_t count, size_t at, double least_ms) {
	const struct call_node *nodes = profile->tree.nodes.items;
	size_t first = cpu_profile_seek(profile, rows[at]->start_ns);
	size_t end = cpu_profile_seek(profile, row_end_ns(rows[at]));
	for (size_t i = first; i < end; i += (end - first) / 32 | 1) {
		const struct kept_sample *sample = &profile->samples.items[i];
		uint32_t node =
		    sample->thread == rows[at]->thread
		        ? named_branch(&profile->tree, sample->node, (uint32_t)(blame->function - nodes))
		        : NO_NODE;
		double ms = node != NO_NODE ? excess_of(profile, rows, count, at, node) : 0;
		if (ms > least_ms) {
			least_ms = ms;
			blame->second = &nodes[node];
			blame->second_ms = weight_of(profile, rows[at], node).ms;
		}
	}
}

/* A node with over half of the excess lies on the path of one of a few evenly spread samples. */
struct blame cpu_profile_blame(const struct cpu_profile *profile, struct frame_row *const *rows,
                               size_t count, size_t at, int64_t excess_ns) {
	const struct frame_row *row = rows[at];
	const struct call_node *nodes = profile->tree.nodes.items;
	size_t first = cpu_profile_seek(profile, row->start_ns);
	size_t end = cpu_profile_seek(profile, row_end_ns(row));
	struct blame blame = {0};
	for (size_t i = first; i < end; i += (end - first) / 16 | 1) {
		uint32_t path[DEEPEST_STACK];
		size_t length = profile->samples.items[i].thread == row->thread
		                    ? stack_tree_path(&profile->tree, profile->samples.items[i].node, path)
		                    : 0;
		const struct call_node *caller = NULL;
		double least_ms =
		    length > 0 ? BLAMED_SHARE * excess_of(profile, rows, count, at, path[0]) : 0;
		for (size_t depth = 1;
		     depth < length && least_ms > BLAMED_SHARE * LEAST_EXPLAINED * to_ms(excess_ns);
		     depth++) {
			const struct call_node *node = &nodes[path[depth]];
			if (node->kind == NODE_DRIVER || node->kind == NODE_GLPROF) {
				break; /* what they call is not the program's to change */
			}
			if (!is_telling(node)) {
				continue;
			}
			if (blame.function == NULL || node->depth > blame.function->depth) {
				struct weight weight = weight_of(profile, row, path[depth]);
				double ms = excess_of(profile, rows, count, at, path[depth]);
				if (ms < least_ms || weight.samples < FEWEST_SAMPLES) {
					break;
				}
				blame = (struct blame){node, caller, weight.ms,
				                       .asleep = 2 * weight.asleep_ms > weight.ms};
			}
			caller = node;
		}
	}
	if (blame.function != NULL) {
		blame.library = main_library(profile, first, end, blame.function);
		find_second(&blame, profile, rows, count, at, SECOND_SHARE * to_ms(excess_ns));
	}
	return blame;
}

void call_node_add_name(struct buffer *out, const struct call_node *node) {
	buffer_add_text(out, node->function);
	if (node->module != NULL && !repeats_module(node)) {
		buffer_printf(out, " (%s)", node->module);
	}
}
