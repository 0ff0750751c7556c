#include "report/analyze/summary.h"

#define MAX_STALL_NAMES 512

void summary_init(struct summary *summary, struct skip skip, unsigned ranked_keys) {
	*summary = (struct summary){.skip = skip,
	                            .ranked_keys = ranked_keys,
	                            .first_start_ns = NO_TIME,
	                            .source = "",
	                            .gpu = ""};
	for (int key = 0; key < KEY_COUNT; key++) {
		summary->rankings[key].key = key;
	}
}

void summary_finish(struct summary *summary) {
	array_finish(&summary->rows);
	array_finish(&summary->stalls);
	array_finish(&summary->memory);
	array_finish(&summary->pacing.hitches);
	for (int key = 0; key < KEY_COUNT; key++) {
		ranking_finish(&summary->rankings[key]);
	}
}

static bool add_stall(struct summary *summary, const struct stall *stall) {
	size_t i = 0;
	while (i < summary->stalls.count && summary->stalls.items[i].name != stall->name) {
		i++;
	}
	if (i == MAX_STALL_NAMES) {
		return true;
	}
	if (i == summary->stalls.count) {
		if (array_push(&summary->stalls) == NULL) {
			return false;
		}
		summary->stalls.items[i] = (struct stall_total){.name = stall->name, .kind = stall->kind};
	}
	struct stall_total *total = &summary->stalls.items[i];
	total->ns += (double)stall->duration_ns;
	total->calls += stall->calls;
	total->longest_ns = max64(total->longest_ns, stall->longest_ns);
	return true;
}

static bool add_resources(struct summary *summary, const struct frame *frame) {
	for (size_t i = 0; i < frame->stall_count; i++) {
		if (!add_stall(summary, &frame->stalls[i])) {
			return false;
		}
	}
	if (frame->memory.resident_bytes == 0) {
		return true;
	}
	struct memory_sample *sample = array_push(&summary->memory);
	if (sample != NULL) {
		*sample =
		    (struct memory_sample){frame->start_ns + frame->frame_ns, frame->number, frame->memory};
	}
	return sample != NULL;
}

bool summary_add(struct summary *summary, const struct frame *frame) {
	if (summary->first_start_ns == NO_TIME) {
		summary->first_start_ns = frame->start_ns;
	}
	if (frame->number < summary->skip.frames ||
	    (summary->skip.ns > 0 && frame->start_ns - summary->first_start_ns < summary->skip.ns)) {
		summary->skipped++;
		return true;
	}
	struct frame_row *row = array_push(&summary->rows);
	if (row == NULL) {
		return false;
	}
	*row = frame_row_of(frame);
	/* A probe context may come first, so the last frame that was shown names the GPU. */
	if (summary->rows.count == 1 || frame->boundary == BOUNDARY_SWAP) {
		summary->source = frame->source;
		summary->gpu = frame->gpu;
		summary->driver = frame->driver;
		summary->foreign = frame->foreign;
	}
	summary->events += frame->event_count;
	summary->calls += row->calls;
	summary->dropped += frame->dropped;
	summary->lost_frames += frame->lost_frames;
	summary->detail_frames[frame->detail]++;
	summary->timing_frames[frame->timing]++;
	/* It is an estimate, and runs high where events make up nearly the whole frame. */
	summary->overhead_ns += (double)min64(frame->overhead_ns, frame->frame_ns);
	summary->frame_ns += (double)frame->frame_ns;
	summary->floor_ns = frame->floor_ns > 0 ? (double)frame->floor_ns : summary->floor_ns;
	for (size_t i = 0; i < frame->event_count; i++) {
		summary->category_calls[frame->events[i].category] += frame->events[i].calls;
	}
	/* Until a frame with times comes, the rankings count calls, in case none ever does. */
	uint64_t timed = summary->rows.count - summary->timing_frames[TIMING_NONE];
	for (int key = 0; key < KEY_COUNT && (row->timed || timed == 0); key++) {
		struct ranking *ranking = &summary->rankings[key];
		if (row->timed && timed == 1) {
			ranking_finish(ranking);
			*ranking = (struct ranking){.key = key};
		}
		if (summary->ranked_keys & 1U << key && !ranking_add(ranking, frame)) {
			return false;
		}
	}
	return add_resources(summary, frame);
}

/* Leaves the sorted milliseconds in `values`. */
static struct distribution describe(const struct summary *summary, double *values, size_t offset,
                                    bool paced) {
	size_t count = 0;
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct frame_row *row = &summary->rows.items[i];
		int64_t ns;
		memcpy(&ns, (const char *)row + offset, sizeof(ns));
		if (paced ? row->paced : row->timed) {
			values[count++] = to_ms(ns);
		}
	}
	return stats_describe(values, count);
}

static struct histogram histogram_of(const double *sorted, const struct distribution *times) {
	struct histogram histogram = {.first_ms = times->min};
	double top = times->p99 < 2 * times->p95 ? times->p99 : times->p95;
	histogram.step_ms = top > times->min ? (top - times->min) / (HISTOGRAM_BINS - 1) : 1;
	for (size_t i = 0; i < times->count; i++) {
		double bin = (sorted[i] - times->min) / histogram.step_ms;
		histogram.counts[bin < HISTOGRAM_BINS ? (size_t)bin : HISTOGRAM_BINS - 1]++;
	}
	return histogram;
}

static size_t count_contexts(const struct summary *summary, double *values) {
	size_t count = 0;
	for (size_t i = 0; i < summary->rows.count; i++) {
		if (i == 0 || summary->rows.items[i].context != summary->rows.items[i - 1].context) {
			values[count++] = summary->rows.items[i].context;
		}
	}
	stats_sort(values, count);
	size_t distinct = 0;
	for (size_t i = 0; i < count; i++) {
		distinct += i == 0 || values[i] != values[i - 1];
	}
	return distinct;
}

/* How often a loader thread happens to flush must not change the time of a shown frame, so its
 * work is charged to the next one, or at the end to the last. */
static void fold_background(struct summary *summary) {
	struct frame_row *rows = summary->rows.items;
	struct frame_row *shown = NULL;
	for (size_t i = 0; i < summary->rows.count; i++) {
		shown = rows[i].timed && !rows[i].background ? &rows[i] : shown;
	}
	for (size_t i = summary->rows.count; i-- > 0 && shown != NULL;) {
		struct frame_row *row = &rows[i];
		shown = row->timed && !row->background ? row : shown;
		for (int category = 0; row->background && category < CATEGORY_COUNT; category++) {
			shown->category_ns[category] =
			    min64(shown->category_ns[category] + row->category_ns[category], INT64_MAX / 8);
		}
		shown->gpu_ns = min64(shown->gpu_ns + (row->background ? row->gpu_ns : 0), INT64_MAX / 8);
		row->timed &= !row->background;
		summary->background_frames += row->background;
	}
}

static int by_stall_time(const void *a, const void *b) {
	double left = ((const struct stall_total *)a)->ns;
	double right = ((const struct stall_total *)b)->ns;
	return (left < right) - (left > right);
}

bool summary_settle(struct summary *summary) {
	double *values = calloc(summary->rows.count + 1, sizeof(*values));
	bool ok = values != NULL &&
	          pacing_analyse(&summary->pacing, summary->rows.items, summary->rows.count);
	for (int key = 0; ok && key < KEY_COUNT; key++) {
		ok = ranking_settle(&summary->rankings[key]);
	}
	if (ok) {
		fold_background(summary);
		for (size_t category = 0; category < CATEGORY_COUNT; category++) {
			summary->categories[category] = describe(
			    summary, values,
			    offsetof(struct frame_row, category_ns) + category * sizeof(int64_t), false);
		}
		summary->gpu_time = describe(summary, values, offsetof(struct frame_row, gpu_ns), false);
		summary->swap_time = describe(summary, values, offsetof(struct frame_row, swap_ns), true);
		summary->frame_time = describe(summary, values, offsetof(struct frame_row, frame_ns), true);
		summary->histogram = histogram_of(values, &summary->frame_time);
		summary->contexts = count_contexts(summary, values);
	}
	free(values);
	if (summary->stalls.count > 1) {
		qsort(summary->stalls.items, summary->stalls.count, sizeof(struct stall_total),
		      by_stall_time);
	}
	struct memory *peak = &summary->peak_memory;
	for (size_t i = 0; i < summary->memory.count; i++) {
		const struct memory *memory = &summary->memory.items[i].memory;
		peak->gpu_bytes = (uint64_t)max64((int64_t)peak->gpu_bytes, (int64_t)memory->gpu_bytes);
		peak->resident_bytes =
		    (uint64_t)max64((int64_t)peak->resident_bytes, (int64_t)memory->resident_bytes);
		peak->virtual_bytes =
		    (uint64_t)max64((int64_t)peak->virtual_bytes, (int64_t)memory->virtual_bytes);
	}
	return ok;
}

enum timing summary_timing(const struct summary *summary) {
	const uint64_t *frames = summary->timing_frames;
	if (frames[TIMING_ASYNC] + frames[TIMING_SYNC] == 0) {
		return TIMING_NONE;
	}
	return frames[TIMING_SYNC] > frames[TIMING_ASYNC] ? TIMING_SYNC : TIMING_ASYNC;
}
