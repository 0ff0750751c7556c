#include "cli/cpu/calls.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "report/analyze/symbols.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/text.h"

#define MOST_NODES (1 << 20) /* then stacks end at the last node that is known */
#define LONGEST_NAME 300
#define CALL_SITE (UINT64_C(1) << 63)

/* A function by its start; or with CALL_SITE, the GL function that a return address follows. */
struct place {
	uint64_t key;
	struct stack_node node;
	UT_hash_handle hh;
};

struct edge {
	struct edge_key {
		const char *function, *module;
		uint64_t parent;
	} key;
	uint32_t id;
	UT_hash_handle hh;
};

void call_tree_finish(struct call_tree *tree) {
	HASH_RELEASE(tree->edges, free);
	HASH_RELEASE(tree->places, free);
	array_finish(&tree->nodes);
	intern_table_finish(&tree->strings);
}

static const char *keep(struct call_tree *tree, const char *text) {
	const char *kept =
	    intern(&tree->strings, text, text_clip(text, strlen(text), LONGEST_NAME), SIZE_MAX);
	return kept != NULL ? kept : "";
}

static enum node_kind kind_of(const struct image *image, const char *path) {
	static const char *const drivers[] = {
	    "libGL.so*",         "libGLX*",      "libGLES*", "libEGL*",     "libOpenGL.so*",
	    "libGLdispatch.so*", "libglapi.so*", "*_dri.so", "libgallium*", "libnvidia-*"};
	for (size_t i = 0; i < LENGTH(drivers); i++) {
		if (fnmatch(drivers[i], path_name(path), 0) == 0) {
			return NODE_DRIVER;
		}
	}
	bool is_program =
	    strcmp(path, image->executable) == 0 || fnmatch("*.exe", path, FNM_CASEFOLD) == 0;
	return is_program                                     ? NODE_PROGRAM
	       : strcmp(path_name(path), "libglprof.so") == 0 ? NODE_GLPROF
	                                                      : NODE_LIBRARY;
}

static struct stack_node describe(struct call_tree *tree, Dwfl_Module *module, uint64_t start) {
	const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
	char file[NAME_MAX + 1];
	snprintf(file, sizeof(file), "%s", path[0] == '/' ? path_name(path) : "[vdso]");
	SCOPED struct buffer name = {0};
	Dwarf_Addr bias = 0;
	if (start == 0) {
		buffer_add_text(&name, file);
	} else if (!symbols_add_function(&name, module, start)) {
		dwfl_module_getelf(module, &bias);
		buffer_printf(&name, "%s+0x%" PRIx64, file, start - bias);
	}
	return (struct stack_node){.function = keep(tree, buffer_text(&name)),
	                           .module = keep(tree, file),
	                           .kind = kind_of(tree->image, path)};
}

static const struct place *find_place(const struct call_tree *tree, uint64_t key) {
	struct place *place;
	HASH_FIND(hh, tree->places, &key, sizeof(key), place);
	return place;
}

static struct stack_node add_place(struct call_tree *tree, uint64_t key, struct stack_node node) {
	struct place *place = xcalloc(1, sizeof(*place));
	*place = (struct place){key, .node = node};
	HASH_ADD(hh, tree->places, key, sizeof(key), place);
	return node;
}

static struct stack_node function_at(struct call_tree *tree, uint64_t address) {
	Dwfl_Module *module = image_file_at(tree->image, address);
	if (module == NULL) {
		return (struct stack_node){.function = GENERATED_CODE, .kind = NODE_GENERATED};
	}
	Dwarf_Addr base;
	dwfl_module_info(module, NULL, &base, NULL, NULL, NULL, NULL, NULL);
	uint64_t start = module_function_start(module, address);
	const struct place *place = find_place(tree, start != 0 ? start : base);
	return place != NULL
	           ? place->node
	           : add_place(tree, start != 0 ? start : base, describe(tree, module, start));
}

/* A hook is named "hook_glClear", or so with an ending. */
static void add_hooked_name(struct buffer *out, const struct stack_node *callee) {
	const char *prefix = "hook_";
	if (callee->kind == NODE_GLPROF && strncmp(callee->function, prefix, strlen(prefix)) == 0) {
		const char *name = callee->function + strlen(prefix);
		buffer_add(out, name, strcspn(name, "_."));
	}
}

static struct stack_node entry_before(struct call_tree *tree, uint64_t return_address,
                                      const struct stack_node *callee) {
	const struct place *place = find_place(tree, return_address | CALL_SITE);
	if (place != NULL) {
		return place->node;
	}
	SCOPED struct buffer name = {0};
	add_hooked_name(&name, callee);
	if (name.count == 0) {
		entry_add_name(&name, tree->image, return_address, tree->lookups);
	}
	struct stack_node node = {
	    .function = keep(tree, name.count > 0 ? buffer_text(&name) : "(unknown GL function)"),
	    .kind = NODE_ENTRY};
	return add_place(tree, return_address | CALL_SITE, node);
}

static uint32_t child_of(struct call_tree *tree, uint32_t parent, struct stack_node node) {
	struct edge_key key = {node.function, node.module, parent};
	struct edge *edge;
	HASH_FIND(hh, tree->edges, &key, sizeof(key), edge);
	if (edge != NULL) {
		return edge->id;
	}
	node.id = (uint32_t)tree->nodes.count + 1;
	node.parent = parent;
	if (node.id > MOST_NODES) {
		return parent;
	}
	array_add(&tree->nodes, node);
	edge = xcalloc(1, sizeof(*edge));
	*edge = (struct edge){key, .id = node.id};
	HASH_ADD(hh, tree->edges, key, sizeof(key), edge);
	return node.id;
}

uint32_t call_tree_add(struct call_tree *tree, const char *thread_name, const struct trace *trace,
                       bool asleep) {
	if (tree->generation != tree->image->generation) {
		HASH_RELEASE(tree->places, free);
		tree->generation = tree->image->generation;
	}
	uint32_t id = child_of(
	    tree, 0, (struct stack_node){.function = keep(tree, thread_name), .kind = NODE_THREAD});
	if (!trace->whole) {
		id = child_of(tree, id,
		              (struct stack_node){.function = "(not unwound)", .kind = NODE_NOT_UNWOUND});
	}
	bool in_gl = false;
	for (size_t i = trace->count; i-- > 0;) {
		struct stack_node node = function_at(tree, trace->addresses[i]);
		if (!in_gl && (node.kind == NODE_DRIVER || node.kind == NODE_GLPROF)) {
			/* In a thread that the driver or glprof has started, only libc comes before. */
			in_gl = true;
			id = i + (trace->whole ? 3 : 1) < trace->count
			         ? child_of(tree, id, entry_before(tree, trace->addresses[i + 1] + 1, &node))
			         : id;
		}
		id = child_of(tree, id, node);
	}
	return asleep ? child_of(tree, id,
	                         (struct stack_node){.function = "(asleep)", .kind = NODE_ASLEEP})
	              : id;
}
