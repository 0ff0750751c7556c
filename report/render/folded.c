#include "report/render/export.h"
#include "util/text.h"

static void add_path(struct buffer *out, const struct stack_tree *tree, uint32_t node) {
	uint32_t path[DEEPEST_STACK];
	size_t length = stack_tree_path(tree, node, path);
	for (size_t i = 0; i < length; i++) {
		buffer_add_text(out, i > 0 ? ";" : "");
		size_t start = out->count;
		text_add_printable(out, tree->nodes.items[path[i]].function);
		for (; start < out->count; start++) {
			out->items[start] = (char)(out->items[start] == ';' ? ':' : out->items[start]);
		}
	}
}

void folded_add(struct buffer *out, const struct cpu_profile *profile) {
	SCOPED double *ms = xcalloc(profile->tree.nodes.count, sizeof(*ms));
	for (size_t i = 0; i < profile->samples.count; i++) {
		ms[profile->samples.items[i].node] += profile->samples.items[i].ms;
	}
	for (uint32_t node = 0; node < profile->tree.nodes.count; node++) {
		if (ms[node] > 0) {
			add_path(out, &profile->tree, node);
			buffer_printf(out, " %.0f\n", 1000 * ms[node]);
		}
	}
}
