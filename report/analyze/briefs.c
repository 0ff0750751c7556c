#include "report/analyze/briefs.h"

_Static_assert(TIMING_COUNT <= 4 && INTERRUPTION_COUNT <= 8, "a brief needs more bits");

struct brief brief_of(const struct frame_row *row) {
	struct brief brief = {
	    .number = row->number,
	    .frame_ns = narrow_of(row->frame_ns),
	    .swap_ns = narrow_of(row->swap_ns),
	    .calls = narrow_of((int64_t)row->calls),
	    .vertices = narrow_of((int64_t)row->vertices),
	    .uploaded_bytes = narrow_of((int64_t)row->uploaded_bytes),
	    .running_ns = narrow_of(row->usage.running_ns),
	    .process_cpu_ns = narrow_of(row->usage.process_cpu_ns),
	    .frames = row->frames,
	    .timing = row->timing,
	    .interruption = row->interruption,
	    .timed = row->timed,
	    .paced = row->paced,
	    .hitch = row->hitch,
	};
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		brief.category_ns[category] = narrow_of(row->category_ns[category]);
	}
	return brief;
}

int briefs_by_number(const void *a, const void *b) {
	return ORDER((*(const struct brief *const *)a)->number,
	             (*(const struct brief *const *)b)->number);
}
