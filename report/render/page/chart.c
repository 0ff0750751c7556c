#include "report/render/page/chart.h"

#include "report/format/json/value.h"

#define MOST_MEMORY_SAMPLES 2000

static int64_t height_of(const struct brief *row) {
	return max64(wide(row->frame_ns), brief_gpu_ns(row));
}

size_t chart_row_of_bar(const struct summary *summary, size_t bar, size_t stride) {
	const struct brief *rows = summary->briefs.items;
	size_t slowest = bar * stride;
	for (size_t i = slowest; i < (bar + 1) * stride && i < summary->briefs.count; i++) {
		slowest = height_of(&rows[i]) > height_of(&rows[slowest]) ? i : slowest;
	}
	return slowest;
}

json_t *chart_to_json(const struct summary *summary, size_t stride) {
	json_t *list = json_array();
	uint64_t number = 0;
	for (size_t bar = 0; bar * stride < summary->briefs.count; bar++) {
		const struct brief *row = &summary->briefs.items[chart_row_of_bar(summary, bar, stride)];
		push_integer(list, (int64_t)(row->number - number));
		push_integer(list, row->paced ? wide(row->frame_ns) / NS_PER_US : -1);
		for (int category = 0; category < CATEGORY_COUNT; category++) {
			push_integer(list, row->timed
			                       ? (wide(row->category_ns[category]) + NS_PER_US / 2) / NS_PER_US
			                       : 0);
		}
		push_integer(list, row->hitch);
		number = row->number;
	}
	return list;
}

json_t *memory_to_json(const struct summary *summary) {
	json_t *list = json_array();
	for (size_t i = 0; i < summary->memory.count;
	     i += summary->memory.count / MOST_MEMORY_SAMPLES + 1) {
		const struct memory_sample *sample = &summary->memory.items[i];
		json_append(list, "[o o o]", json_count(sample->frame),
		            json_count(sample->memory.gpu_bytes),
		            json_count(sample->memory.resident_bytes));
	}
	return list;
}
