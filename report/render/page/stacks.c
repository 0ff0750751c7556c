#include "report/format/json/value.h"
#include "report/render/page/chart.h"

#define NODE_BYTES 56 /* with its share of the names */
#define SAMPLE_BYTES 14
#define LONGEST_STRIDE_OF_HITCHES 64

struct thinning {
	const struct summary *summary;
	size_t stride;
	uint32_t *ids; /* for each node of the tree: its place in the page + 1, or 0 */
	ARRAY(uint32_t) nodes;
	json_t *samples;
	uint64_t number;
};

static void add_sample(struct thinning *thinning, uint64_t number, uint32_t node, double ms) {
	uint32_t path[DEEPEST_STACK];
	size_t length = stack_tree_path(&thinning->summary->cpu.tree, node, path);
	for (size_t i = 0; i < length; i++) {
		if (thinning->ids[path[i]] == 0) {
			array_add(&thinning->nodes, path[i]);
			thinning->ids[path[i]] = (uint32_t)thinning->nodes.count;
		}
	}
	push_integer(thinning->samples, (int64_t)(number - thinning->number));
	push_integer(thinning->samples, (int64_t)thinning->ids[node] - 1);
	push_integer(thinning->samples, (int64_t)(1000 * ms + 0.5));
	thinning->number = number;
}

/* By chance, as the threads' samples come in turn. Returns the bytes that they would take. */
static size_t choose_samples(struct thinning *thinning) {
	const struct summary *summary = thinning->summary;
	const struct cpu_profile *cpu = &summary->cpu;
	unsigned short seed[3] = {0};
	memset(thinning->ids, 0, cpu->tree.nodes.count * sizeof(uint32_t));
	json_array_clear(thinning->samples);
	thinning->nodes.count = thinning->number = 0;
	ARRAY_EACH (row, &summary->rows) {
		size_t end = row->paced ? cpu_profile_seek(cpu, row_end_ns(row)) : 0;
		bool whole = row->hitch && thinning->stride <= LONGEST_STRIDE_OF_HITCHES;
		double stride = whole ? 1 : (double)thinning->stride;
		for (size_t i = cpu_profile_seek(cpu, row->start_ns); i < end; i++) {
			if (erand48(seed) * stride < 1) {
				add_sample(thinning, row->number, cpu->samples.items[i].node,
				           stride * cpu->samples.items[i].ms);
			}
		}
	}
	return thinning->nodes.count * NODE_BYTES +
	       json_array_size(thinning->samples) / 3 * SAMPLE_BYTES;
}

static json_t *nodes_to_json(const struct thinning *thinning, struct page_texts *texts) {
	json_t *list = json_array();
	for (size_t i = 0; i < thinning->nodes.count; i++) {
		const struct call_node *node =
		    &thinning->summary->cpu.tree.nodes.items[thinning->nodes.items[i]];
		push_integer(list, node->parent != NO_NODE ? (int64_t)thinning->ids[node->parent] - 1 : -1);
		const char *entry;
		struct cpu_share owner =
		    cpu_owner_of(&thinning->summary->cpu.tree, thinning->nodes.items[i], &entry);
		SCOPED struct buffer name = {0};
		call_node_add_name(&name, node);
		const char *words[] = {node->function, buffer_text(&name), node_kind_names[node->kind],
		                       owner.name, entry};
		for (size_t word = 0; word < LENGTH(words); word++) {
			push_integer(list, page_text_id(texts, words[word]));
		}
	}
	return list;
}

json_t *stacks_to_json(const struct summary *summary, struct page_texts *texts, size_t room) {
	if (summary->cpu.samples.count == 0) {
		return json_null();
	}
	struct thinning thinning = {summary, summary->cpu.samples.count * SAMPLE_BYTES / room + 1,
	                            xcalloc(summary->cpu.tree.nodes.count, sizeof(uint32_t)),
	                            .samples = json_array()};
	while (choose_samples(&thinning) > room) {
		thinning.stride *= 2;
	}
	json_t *json = json_pack("{so sO so}", "nodes", nodes_to_json(&thinning, texts), "samples",
	                         thinning.samples, "stride", json_count(thinning.stride));
	json_decref(thinning.samples);
	array_finish(&thinning.nodes);
	free(thinning.ids);
	return json;
}
