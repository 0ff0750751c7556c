#include "report/analyze/functions.h"

#include <math.h>

#define DEVIATIONS 1.96
#define UNSEEN_SAMPLES 3 /* what is expected this often is missed one time in twenty */

struct node_time {
	double ms, squares;
	size_t samples;
};

/* Each node's own time. The caller frees it. */
static struct node_time *time_nodes(const struct cpu_profile *profile) {
	struct node_time *times = xcalloc(profile->tree.nodes.count, sizeof(*times));
	ARRAY_EACH (sample, &profile->samples) {
		if (!call_node_is_idle(&profile->tree.nodes.items[sample->node])) {
			times[sample->node].ms += sample->ms;
			times[sample->node].squares += (double)sample->ms * sample->ms;
			times[sample->node].samples++;
		}
	}
	return times;
}

/* Whatever runs below the driver is the driver's, libc too; and the same for glprof. A driver's own
 * threads show by their names where their code cannot be unwound. */
struct cpu_share cpu_owner_of(const struct stack_tree *tree, uint32_t leaf, const char **entry) {
	static const char *const driver_threads[] = {"llvmpipe", "gl0", "gdrv", "zinkfq"};
	const struct call_node *nodes = tree->nodes.items;
	struct cpu_share owner = {nodes[leaf].module != NULL ? nodes[leaf].module
	                                                     : nodes[leaf].function,
	                          .kind = nodes[leaf].kind};
	bool decided = false;
	*entry = NULL;
	for (uint32_t at = leaf; at != NO_NODE; at = nodes[at].parent) {
		enum node_kind kind = nodes[at].kind;
		for (size_t i = 0; kind == NODE_THREAD && i < LENGTH(driver_threads); i++) {
			kind = strstr(nodes[at].function, driver_threads[i]) != NULL ? NODE_DRIVER : kind;
		}
		*entry = kind == NODE_ENTRY ? nodes[at].function : *entry;
		if (!decided && (kind == NODE_DRIVER || kind == NODE_ENTRY || kind == NODE_GLPROF)) {
			owner = kind == NODE_GLPROF ? (struct cpu_share){"glprof", .kind = kind}
			                            : (struct cpu_share){"the GL driver", .kind = NODE_DRIVER};
			decided = true;
		}
	}
	*entry = owner.kind != NODE_DRIVER ? NULL : *entry != NULL ? *entry : DRIVER_THREADS;
	return owner;
}

static bool is_own(const struct stack_tree *tree, uint32_t leaf) {
	enum node_kind kind = cpu_owner_of(tree, leaf, &(const char *){NULL}).kind;
	return kind != NODE_DRIVER && kind != NODE_GLPROF;
}

/* By the intern index of a function's title. */
struct tallies {
	struct function_tally {
		struct rank_item item;
		size_t counted_for; /* the last node whose time went to its total, plus one */
	} * items;
	size_t count, capacity;
};

static struct function_tally *tally_of(struct tallies *tallies, const struct call_node *node,
                                       struct intern_table *strings) {
	SCOPED struct buffer text = {0};
	call_node_add_name(&text, node);
	const char *title = intern(strings, buffer_text(&text), text.count, SIZE_MAX);
	while (tallies->count <= intern_index(title)) {
		array_add(tallies, (struct function_tally){0});
	}
	struct function_tally *tally = &tallies->items[intern_index(title)];
	tally->item.name = tally->item.title = title;
	tally->item.module = node->module;
	return tally;
}

/* A function that calls itself counts once. */
static void add_node(struct tallies *tallies, const struct cpu_profile *profile, uint32_t leaf,
                     struct node_time time, double ns_a_ms, struct intern_table *strings) {
	const struct call_node *nodes = profile->tree.nodes.items;
	for (uint32_t node = leaf; nodes[node].parent != NO_NODE; node = nodes[node].parent) {
		struct function_tally *tally = tally_of(tallies, &nodes[node], strings);
		tally->item.total_ns += tally->counted_for != leaf + 1U ? time.ms * ns_a_ms : 0;
		tally->counted_for = leaf + 1U;
		if (node == leaf) {
			tally->item.ns += time.ms * ns_a_ms;
			tally->item.samples += time.samples;
			tally->item.above_ns =
			    hypot(tally->item.above_ns, DEVIATIONS * sqrt(time.squares) * ns_a_ms);
		}
	}
}

static int by_own_time(const void *a, const void *b) {
	const struct rank_item *left = a;
	const struct rank_item *right = b;
	double lead = left->ns != right->ns ? left->ns - right->ns : left->total_ns - right->total_ns;
	return ORDER(0, lead) ?: strcmp(left->name, right->name);
}

static double mean_sample_ms(const struct cpu_profile *profile) {
	double ms = 0;
	for (size_t i = 0; i < profile->samples.count; i++) {
		ms += profile->samples.items[i].ms;
	}
	return ms / fmax((double)profile->samples.count, 1);
}

static void rank(struct ranking *ranking, const struct cpu_profile *profile, double frames,
                 struct intern_table *strings, bool only_own) {
	SCOPED struct tallies tallies = {0};
	SCOPED struct node_time *times = time_nodes(profile);
	double ns_a_ms = 1e6 * frames / fmax(profile->frames, 1);
	double unseen_ns = UNSEEN_SAMPLES * mean_sample_ms(profile) * ns_a_ms;
	*ranking = (struct ranking){0};
	for (uint32_t node = 0; node < profile->tree.nodes.count; node++) {
		if (times[node].samples > 0 && (!only_own || is_own(&profile->tree, node))) {
			add_node(&tallies, profile, node, times[node], ns_a_ms, strings);
		}
	}
	for (size_t i = 0; i < tallies.count; i++) {
		struct rank_item item = tallies.items[i].item;
		item.estimated_ns = item.ns;
		item.below_ns = fmin(item.above_ns, item.ns);
		item.above_ns = fmax(item.above_ns, unseen_ns);
		item.low_ns = item.ns - item.below_ns;
		item.high_ns = item.ns + item.above_ns;
		item.category = CATEGORY_OTHER;
		if (item.name != NULL) {
			array_add(&ranking->items, item);
		}
	}
	array_sort(&ranking->items, by_own_time);
}

void functions_rank(struct ranking *ranking, const struct cpu_profile *profile, double frames,
                    struct intern_table *strings) {
	rank(ranking, profile, frames, strings, false);
}

void functions_rank_own(struct ranking *ranking, const struct cpu_profile *profile,
                        struct intern_table *strings) {
	rank(ranking, profile, 1, strings, true);
}

static void add_share(struct share_list *list, struct cpu_share share, struct node_time time,
                      double frames) {
	size_t i = 0;
	while (i < list->count && strcmp(list->items[i].name, share.name) != 0) {
		i++;
	}
	if (i == list->count) {
		array_add(list, share);
	}
	list->items[i].ms += time.ms / frames;
	list->items[i].margin_ms =
	    hypot(list->items[i].margin_ms, DEVIATIONS * sqrt(time.squares) / frames);
}

static int by_share(const void *a, const void *b) {
	return ORDER(((const struct cpu_share *)b)->ms, ((const struct cpu_share *)a)->ms);
}

void cpu_shares_init(struct cpu_shares *shares, const struct cpu_profile *profile) {
	SCOPED struct node_time *times = time_nodes(profile);
	double frames = fmax(profile->frames, 1);
	*shares = (struct cpu_shares){0};
	for (uint32_t node = 0; node < profile->tree.nodes.count; node++) {
		if (times[node].samples == 0) {
			continue;
		}
		const char *entry;
		uint32_t path[DEEPEST_STACK];
		struct cpu_share owner = cpu_owner_of(&profile->tree, node, &entry);
		bool lost = stack_tree_path(&profile->tree, node, path) > 1 &&
		            profile->tree.nodes.items[path[1]].kind == NODE_NOT_UNWOUND;
		shares->ms += times[node].ms / frames;
		shares->not_unwound_ms += lost ? times[node].ms / frames : 0;
		shares->samples += times[node].samples;
		add_share(&shares->owners, owner, times[node], frames);
		if (entry != NULL) {
			add_share(&shares->entry_points, (struct cpu_share){entry, .kind = NODE_ENTRY},
			          times[node], frames);
		}
	}
	array_sort(&shares->owners, by_share);
	array_sort(&shares->entry_points, by_share);
}

void cpu_shares_finish(struct cpu_shares *shares) {
	array_finish(&shares->owners);
	array_finish(&shares->entry_points);
}
