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
	    .bound = row->bound,
	    .timed = row->timed,
	    .paced = row->paced,
	    .hitch = row->hitch,
	};
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		brief.category_ns[category] = narrow_of(row->category_ns[category]);
	}
	return brief;
}

struct brief brief_of_trial(const struct frame *line) {
	return (struct brief){line->number, .calls = narrow_of((int64_t)line->experiment_calls),
	                      narrow_of((int64_t)line->experiment_vertices),
	                      narrow_of((int64_t)line->uploaded_bytes)};
}

static int64_t calls_apart(const struct brief *a, const struct brief *b) {
	return a != NULL ? llabs(wide(a->calls) - wide(b->calls)) : INT64_MAX;
}

void briefs_join_trials(struct brief_list *out, const struct brief_list *frames,
                        const struct brief_list *trials) {
	SCOPED struct brief_list shown = {0};
	ARRAY_EACH (frame, frames) {
		array_add(out, *frame);
		if (frame->paced) {
			array_add(&shown, *frame);
		}
	}
	array_sort(&shown, brief_order);
	size_t next = 0;
	ARRAY_EACH (trial, trials) {
		while (next < shown.count && shown.items[next].number < trial->number) {
			next++;
		}
		const struct brief *before = next > 0 ? &shown.items[next - 1] : NULL;
		const struct brief *after = next < shown.count ? &shown.items[next] : NULL;
		const struct brief *like =
		    calls_apart(before, trial) <= calls_apart(after, trial) ? before : after;
		if (like != NULL && (after == NULL || after->number != trial->number)) {
			struct brief row = *trial;
			row.frame_ns = like->frame_ns;
			memcpy(row.category_ns, like->category_ns, sizeof(row.category_ns));
			row.timing = like->timing;
			row.paced = true;
			array_add(out, row);
		}
	}
	array_sort(out, brief_order);
}

int brief_order(const void *a, const void *b) {
	return ORDER(((const struct brief *)a)->number, ((const struct brief *)b)->number);
}

int briefs_by_number(const void *a, const void *b) {
	return brief_order(*(const struct brief *const *)a, *(const struct brief *const *)b);
}
