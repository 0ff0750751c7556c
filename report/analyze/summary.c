#include "report/analyze/summary.h"

#include "report/analyze/bridges.h"
#include "report/analyze/joining.h"
#include "util/number.h"

#define MAX_STALL_NAMES 512
#define MAX_TEXTURES 65536

void summary_init(struct summary *summary, struct skip skip, unsigned ranked_keys) {
	*summary = (struct summary){.skip = skip,
	                            .ranked_keys = ranked_keys,
	                            .first_start_ns = NO_TIME,
	                            .source = "",
	                            .gpu = ""};
}

void summary_finish(struct summary *summary) {
	array_finish(&summary->rows);
	array_finish(&summary->stalls);
	array_finish(&summary->memory);
	array_finish(&summary->textures);
	array_finish(&summary->pacing.hitches);
	item_totals_finish(&summary->totals);
	peaks_finish(&summary->peaks);
	titles_finish(&summary->titles);
	cpu_profile_finish(&summary->cpu);
	cpu_shares_finish(&summary->cpu_shares);
	for (int key = 0; key < RANKING_COUNT; key++) {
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
	struct contention *sum = &summary->contention;
	sum->ran_ns = add_ns(sum->ran_ns, frame->contention.ran_ns);
	sum->queue_wait_ns = add_ns(sum->queue_wait_ns, frame->contention.queue_wait_ns);
	sum->stolen_ns = add_ns(sum->stolen_ns, frame->contention.stolen_ns);
	sum->others_ran_ns = add_ns(sum->others_ran_ns, frame->contention.others_ran_ns);
	sum->probe_ns = add_ns(sum->probe_ns, frame->contention.probe_ns);
	summary->probes += frame->contention.probe_ns > 0;
	summary->uploaded_bytes += frame->uploaded_bytes;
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

static bool is_skipped(const struct summary *summary, const struct frame *frame) {
	const struct skip *skip = &summary->skip;
	return frame->number < skip->frames ||
	       (skip->phases != NULL && phases_set_aside(skip->phases, frame->number)) ||
	       (skip->ns > 0 && frame->start_ns - summary->first_start_ns < skip->ns) ||
	       (skip->end > 0 && (frame->number >= skip->end ||
	                          (skip->disturbed != NULL && skip->disturbed[frame->number])));
}

bool summary_has_row_for(const struct summary *summary, const struct frame *frame) {
	return frame->experiment == NULL && !is_skipped(summary, frame);
}

bool summary_add(struct summary *summary, const struct frame *frame) {
	if (summary->first_start_ns == NO_TIME) {
		summary->first_start_ns = frame->start_ns;
	}
	summary->last_end_ns = max64(summary->last_end_ns, frame->start_ns + frame->frame_ns);
	for (size_t i = 0; i < frame->texture_count && summary->textures.count < MAX_TEXTURES; i++) {
		if (!array_append(&summary->textures, frame->textures[i])) {
			return false;
		}
	}
	for (size_t i = 0; i < frame->description_count; i++) {
		if (!titles_add(&summary->titles, &frame->descriptions[i])) {
			return false;
		}
	}
	if (!stack_tree_add(&summary->cpu.tree, frame)) {
		return false;
	}
	if (frame->experiment != NULL) {
		summary->experiments++;
		return true;
	}
	if (is_skipped(summary, frame)) {
		summary->skipped++;
		return item_totals_add_tally(&summary->totals, frame);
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
	summary->caveats |= frame->caveats;
	summary->dropped += frame->dropped;
	summary->lost_frames += frame->lost_frames;
	summary->detail_frames[frame->detail]++;
	summary->timing_frames[frame->timing]++;
	summary->floor_ns = frame->floor_ns > 0 ? (double)frame->floor_ns : summary->floor_ns;
	for (size_t i = 0; i < frame->event_count; i++) {
		summary->category_calls[frame->events[i].category] += frame->events[i].calls;
	}
	/* Until a frame with times comes, the rankings count calls, in case none ever does. */
	uint64_t timed = summary->rows.count - summary->timing_frames[TIMING_NONE];
	if (row->timed && timed == 1) {
		item_totals_restart(&summary->totals);
	}
	bool ranked = row->timed || timed == 0;
	return (!ranked || item_totals_add_events(&summary->totals, frame)) &&
	       item_totals_add_tally(&summary->totals, frame) && add_resources(summary, frame) &&
	       cpu_profile_add(&summary->cpu, frame) &&
	       (!summary->finds_peaks || peaks_add(&summary->peaks, frame));
}

/* Leaves the sorted milliseconds in `values`. */
static struct distribution describe(const struct summary *summary, double *values, size_t offset,
                                    bool paced) {
	size_t count = 0;
	double frames = 0;
	double sum = 0;
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct frame_row *row = &summary->rows.items[i];
		int64_t ns;
		memcpy(&ns, (const char *)row + offset, sizeof(ns));
		if (paced ? row->paced : row->timed) {
			values[count++] = to_ms(ns);
			frames += row->frames;
			sum += row->frames * (double)ns;
		}
	}
	struct distribution times = stats_describe(values, count);
	times.mean = sum / most(frames, 1) / 1e6;
	return times;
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

static size_t count_contexts(struct frame_row *const *rows, size_t count) {
	size_t contexts = 0;
	for (size_t first = 0; first < count; first += rows_of_context(rows + first, count - first)) {
		contexts++;
	}
	return contexts;
}

static void add_usage(struct thread_time *sum, struct usage usage) {
	sum->running_ns += (double)usage.running_ns;
	sum->asleep_ns += (double)max64(usage.asleep_ns, 0);
	sum->waiting_ns += (double)usage.waiting_ns;
	sum->page_faults += (double)usage.page_faults;
	sum->disk_bytes += (double)usage.disk_bytes;
	sum->frames++;
}

static void count_frames(struct summary *summary) {
	for (size_t i = 0; i < summary->rows.count; i++) {
		const struct frame_row *row = &summary->rows.items[i];
		summary->frames += row->frames;
		summary->timed_frames += row->timed ? row->frames : 0;
		summary->background_frames += row->background;
		if (row->paced && row->usage.running_ns > 0) {
			add_usage(&summary->thread, row->usage);
		}
		if (row->paced) {
			summary->paced_ns += row->frames * (double)row->frame_ns;
			/* It can run high where events make up nearly the whole frame. */
			summary->overhead_ns += row->frames * (double)min64(row->overhead_ns, row->frame_ns);
		}
	}
}

/* Finds the GPU's time and the frames, and what limits them. */
static bool analyse_rows(struct summary *summary) {
	size_t count = summary->rows.count;
	struct frame_row **rows = rows_by_context(summary->rows.items, count);
	if (rows == NULL) {
		return false;
	}
	summary->contexts = count_contexts(rows, count);
	summary->timing_cost =
	    (struct timing_cost){estimator_event_cost(&summary->totals), summary->times_every_call};
	summary->busy = busy_time_find(rows, count, summary->timing_cost);
	bool ok = rows_join(summary->rows.items, rows, count) &&
	          pacing_analyse(&summary->pacing, rows, count, &summary->cpu);
	free(rows);
	count_frames(summary);
	return ok;
}

static bool rank(struct summary *summary) {
	struct fit fits[CATEGORY_COUNT];
	struct ranking_source source = {&summary->totals, fits,
	                                &summary->busy,   summary->timing_cost,
	                                &summary->titles, {summary->pair[0], summary->pair[1]}};
	item_totals_close(&summary->totals);
	summary->caveats |= sites_are_bridged(&summary->totals) ? CAVEAT_BRIDGED_SITES : 0;
	estimator_run(&summary->totals, &summary->busy, summary->timing_cost, fits);
	for (int key = 0; key < RANKING_COUNT; key++) {
		if (summary->ranked_keys & 1U << key && key != KEY_FUNCTION &&
		    !ranking_init(&summary->rankings[key], &source, key)) {
			return false;
		}
	}
	return cpu_shares_init(&summary->cpu_shares, &summary->cpu) &&
	       (!(summary->ranked_keys & 1U << KEY_FUNCTION) ||
	        functions_rank(&summary->rankings[KEY_FUNCTION], &summary->cpu,
	                       summary_ranked_frames(summary), &summary->titles.strings));
}

static int by_stall_time(const void *a, const void *b) {
	double left = ((const struct stall_total *)a)->ns;
	double right = ((const struct stall_total *)b)->ns;
	return (left < right) - (left > right);
}

bool summary_analyse(struct summary *summary) {
	double *values = calloc(summary->rows.count + 1, sizeof(*values));
	cpu_profile_close(&summary->cpu);
	bool ok = values != NULL && analyse_rows(summary) && rank(summary);
	if (ok) {
		for (size_t category = 0; category < CATEGORY_COUNT; category++) {
			summary->categories[category] = describe(
			    summary, values,
			    offsetof(struct frame_row, category_ns) + category * sizeof(int64_t), false);
		}
		summary->gpu_time = describe(summary, values, offsetof(struct frame_row, gpu_ns), false);
		summary->swap_time = describe(summary, values, offsetof(struct frame_row, swap_ns), true);
		summary->frame_time = describe(summary, values, offsetof(struct frame_row, frame_ns), true);
		summary->histogram = histogram_of(values, &summary->frame_time);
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

double summary_ranked_frames(const struct summary *summary) {
	return (double)(summary->timed_frames > 0 ? summary->timed_frames : summary->frames);
}

double summary_overhead_share(const struct summary *summary) {
	return summary->overhead_ns / most(summary->paced_ns, 1);
}
