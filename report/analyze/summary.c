#include "report/analyze/summary.h"

#include <math.h>

#include "report/analyze/item_totals.h"
#include "report/analyze/rows.h"
#include "util/number.h"

#define MAX_STALL_NAMES 512
#define MAX_TEXTURES 65536
#define BLOCK_LINES ((size_t)8192)
#define SWAPS_LEFT 512
#define FAULT_NS 2000 /* OpenArena's 1,000 a frame on llvmpipe take 2 ms */
#define FAULTING_SHARE 0.05

void summary_init(struct summary *summary, struct frame_request request, unsigned ranked_keys) {
	*summary = (struct summary){.request = request,
	                            .play_mark = NO_FRAME,
	                            .ranked_keys = ranked_keys,
	                            .first_start_ns = NO_TIME,
	                            .source = "",
	                            .gpu = ""};
}

void summary_finish(struct summary *summary) {
	array_finish(&summary->rows);
	array_finish(&summary->briefs);
	array_finish(&summary->trials);
	array_finish(&summary->contexts);
	array_finish(&summary->stalls);
	array_finish(&summary->memory);
	array_finish(&summary->textures);
	array_finish(&summary->marks);
	steps_finish(&summary->steps);
	pacing_finish(&summary->pacing);
	item_totals_finish(&summary->totals);
	peaks_finish(&summary->peaks);
	titles_finish(&summary->titles);
	cpu_profile_finish(&summary->cpu);
	cpu_shares_finish(&summary->cpu_shares);
	for (int key = 0; key < RANKING_COUNT; key++) {
		array_finish(&summary->rankings[key].items);
	}
	*summary = (struct summary){0};
}

static void add_stall(struct summary *summary, const struct stall *stall) {
	size_t i = 0;
	while (i < summary->stalls.count && summary->stalls.items[i].name != stall->name) {
		i++;
	}
	if (i == MAX_STALL_NAMES) {
		return;
	}
	if (i == summary->stalls.count) {
		array_add(&summary->stalls, ((struct stall_total){stall->name, .kind = stall->kind}));
	}
	struct stall_total *total = &summary->stalls.items[i];
	total->ns += (double)stall->duration_ns;
	total->calls += stall->calls;
	total->longest_ns = max64(total->longest_ns, stall->longest_ns);
}

static void raise_to(uint64_t *peak, uint64_t value) {
	*peak = value > *peak ? value : *peak;
}

static void add_resources(struct summary *summary, const struct frame *frame) {
	for (size_t i = 0; i < frame->stall_count; i++) {
		add_stall(summary, &frame->stalls[i]);
	}
	struct contention *sum = &summary->contention;
	sum->ran_ns = add_ns(sum->ran_ns, frame->contention.ran_ns);
	sum->queue_wait_ns = add_ns(sum->queue_wait_ns, frame->contention.queue_wait_ns);
	sum->stolen_ns = add_ns(sum->stolen_ns, frame->contention.stolen_ns);
	sum->others_ran_ns = add_ns(sum->others_ran_ns, frame->contention.others_ran_ns);
	sum->probe_ns = add_ns(sum->probe_ns, frame->contention.probe_ns);
	summary->probes += frame->contention.probe_ns > 0;
	summary->uploaded_bytes += frame->uploaded_bytes;
	if (frame->memory.resident_bytes != 0) {
		array_add(&summary->memory, ((struct memory_sample){frame->start_ns + frame->frame_ns,
		                                                    frame->number, frame->memory}));
		raise_to(&summary->peak_memory.gpu_bytes, frame->memory.gpu_bytes);
		raise_to(&summary->peak_memory.resident_bytes, frame->memory.resident_bytes);
		raise_to(&summary->peak_memory.virtual_bytes, frame->memory.virtual_bytes);
	}
}

static bool counts(struct summary *summary, const struct frame *frame) {
	struct frame_request *request = &summary->request;
	range_pass_marks(&request->range, frame->marks);
	range_pass_marks(&request->skip, frame->marks);
	bool is_in_range = range_has(&request->range, frame->number, frame->start_ns);
	return range_has(&request->skip, frame->number, frame->start_ns) && is_in_range &&
	       (summary->only == NULL || frame_set_has(summary->only, frame->number));
}

bool summary_has_row(const struct summary *summary, size_t row, const struct frame *frame) {
	return row < summary->briefs.count && frame->experiment == NULL &&
	       summary->briefs.items[row].number == frame->number;
}

static void add_usage(struct thread_time *sum, struct usage usage) {
	sum->running_ns += (double)usage.running_ns;
	sum->asleep_ns += (double)max64(usage.asleep_ns, 0);
	sum->waiting_ns += (double)usage.waiting_ns;
	sum->kernel_ns += (double)usage.kernel_ns;
	sum->faulting_frames +=
	    (double)usage.page_faults * FAULT_NS >= FAULTING_SHARE * (double)usage.running_ns;
	sum->page_faults += (double)usage.page_faults;
	sum->disk_bytes += (double)usage.disk_bytes;
	sum->frames++;
}

static void count_frames(struct summary *summary, size_t count) {
	for (const struct frame_row *row = summary->rows.items; row < summary->rows.items + count;
	     row++) {
		array_add(&summary->briefs, brief_of(row));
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

static int by_value(const void *a, const void *b) {
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void note_contexts(struct summary *summary, struct frame_row *const *rows, size_t count) {
	__typeof__(summary->contexts) known = summary->contexts;
	for (size_t first = 0; first < count; first += rows_of_context(rows + first, count - first)) {
		known.items = summary->contexts.items;
		if (array_find(&known, &rows[first]->context, by_value) == NULL) {
			array_add(&summary->contexts, rows[first]->context);
		}
	}
	array_sort(&summary->contexts, by_value);
}

/* For the first rows: finds the GPU's time and the frames, and what limits them. */
static void analyse_rows(struct summary *summary, size_t count) {
	SCOPED struct frame_row **rows = rows_by_context(summary->rows.items, count);
	note_contexts(summary, rows, count);
	struct timing_cost cost = {estimator_event_cost(&summary->totals), summary->times_every_call};
	busy_time_add(&summary->busy, rows, count, cost);
	rows_join(summary->rows.items, rows, count);
	pacing_analyse(&summary->pacing, rows, count, &summary->cpu);
	count_frames(summary, count);
}

/* Rows are judged by the swaps among them, so a block ends with one and leaves some for the next.
 * While there are too few, the rows pile up. */
static void analyse_block(struct summary *summary) {
	struct frame_row *rows = summary->rows.items;
	size_t count = summary->rows.count;
	for (size_t swaps = 0;
	     count > 0 && (swaps < SWAPS_LEFT || rows[count - 1].boundary != BOUNDARY_SWAP); count--) {
		swaps += rows[count - 1].boundary == BOUNDARY_SWAP;
	}
	if (count >= BLOCK_LINES / 2) {
		analyse_rows(summary, count);
		pacing_keep_worst(&summary->pacing, summary->most_hitches);
		summary->rows.count -= count;
		memmove(rows, rows + count, summary->rows.count * sizeof(*rows));
	}
	summary->rows_left = summary->rows.count;
}

void summary_add(struct summary *summary, const struct frame *frame) {
	if (summary->first_start_ns == NO_TIME) {
		summary->first_start_ns = frame->start_ns;
	}
	summary->last_end_ns = max64(summary->last_end_ns, frame->start_ns + frame->frame_ns);
	for (size_t i = 0; i < frame->texture_count && summary->textures.count < MAX_TEXTURES; i++) {
		array_add(&summary->textures, frame->textures[i]);
	}
	for (size_t i = 0; i < frame->description_count; i++) {
		titles_add(&summary->titles, &frame->descriptions[i]);
	}
	if (frame->marks != NULL) {
		array_add(&summary->marks, ((struct mark){frame->marks, frame->number,
		                                          frame->start_ns - summary->first_start_ns}));
	}
	if (summary->play_mark == NO_FRAME && marks_have(frame->marks, PLAY_MARK)) {
		summary->play_mark = frame->number;
	}
	stack_tree_add(&summary->cpu.tree, frame);
	if (frame->experiment != NULL) {
		summary->experiments++;
		if (frame->experiment_calls > 0) {
			array_add(&summary->trials, brief_of_trial(frame));
		}
		return;
	}
	steps_add(&summary->steps, frame);
	if (!counts(summary, frame)) {
		summary->skipped++;
		item_totals_add_tally(&summary->totals, frame);
		return;
	}
	if (summary->in_blocks && summary->rows.count == 2 * summary->rows_left + BLOCK_LINES &&
	    summary->cpu.frames == 0) {
		analyse_block(summary);
	}
	summary->lines++;
	array_add(&summary->rows, frame_row_of(frame));
	const struct frame_row *row = &summary->rows.items[summary->rows.count - 1];
	/* A probe context may come first, so the last frame that was shown names the GPU. */
	if (summary->lines == 1 || frame->boundary == BOUNDARY_SWAP) {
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
		const struct event *event = &frame->events[i];
		summary->category_calls[event->category] += event->calls;
		summary->untimed_clears += event->untimed && event->flags & FLAG_CLEAR ? event->calls : 0;
	}
	/* Until a frame with times comes, the rankings count calls, in case none ever does. */
	uint64_t timed = summary->lines - summary->timing_frames[TIMING_NONE];
	if (row->timed && timed == 1) {
		item_totals_restart(&summary->totals);
	}
	if (row->timed || timed == 0) {
		item_totals_add_events(&summary->totals, frame);
	}
	item_totals_add_tally(&summary->totals, frame);
	add_resources(summary, frame);
	cpu_profile_add(&summary->cpu, frame);
	if (summary->finds_peaks) {
		peaks_add(&summary->peaks, frame);
	}
}

/* Leaves the sorted milliseconds in `values`. */
static struct distribution describe(const struct summary *summary, double *values, int figure) {
	size_t count = 0;
	double frames = 0;
	double sum = 0;
	ARRAY_EACH (brief, &summary->briefs) {
		if (figure > BRIEF_GPU ? brief->paced : brief->timed) {
			double ns = brief_figure(brief, figure);
			values[count++] = ns / 1e6;
			frames += brief->frames;
			sum += brief->frames * ns;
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

void summary_rank_items(struct summary *summary) {
	struct ranking_source source = {
	    &summary->totals, &summary->busy, &summary->titles, {summary->pair[0], summary->pair[1]}};
	for (int key = 0; key < RANKING_COUNT; key++) {
		if (summary->ranked_keys & 1U << key && key != KEY_FUNCTION) {
			array_finish(&summary->rankings[key].items);
			ranking_init(&summary->rankings[key], &source, key);
		}
	}
}

static void rank(struct summary *summary) {
	item_totals_close(&summary->totals);
	summary->caveats |= sites_are_bridged(&summary->totals) ? CAVEAT_BRIDGED_SITES : 0;
	summary_rank_items(summary);
	cpu_shares_init(&summary->cpu_shares, &summary->cpu);
	if (summary->ranked_keys & 1U << KEY_FUNCTION) {
		functions_rank(&summary->rankings[KEY_FUNCTION], &summary->cpu,
		               summary_ranked_frames(summary), &summary->titles.strings);
	}
}

static int by_stall_time(const void *a, const void *b) {
	return ORDER(((const struct stall_total *)b)->ns, ((const struct stall_total *)a)->ns);
}

void summary_analyse(struct summary *summary) {
	SCOPED double *values = xcalloc(summary->lines, sizeof(*values));
	cpu_profile_close(&summary->cpu);
	analyse_rows(summary, summary->rows.count);
	pacing_close(&summary->pacing);
	rank(summary);
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		summary->categories[category] = describe(summary, values, category);
	}
	summary->gpu_time = describe(summary, values, BRIEF_GPU);
	summary->swap_time = describe(summary, values, BRIEF_SWAP);
	summary->frame_time = describe(summary, values, BRIEF_FRAME);
	summary->histogram = histogram_of(values, &summary->frame_time);
	array_sort(&summary->stalls, by_stall_time);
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

/* Waiting behind its own threads is the program's affair, so no more counts than other processes
 * can explain. */
double summary_waiting_share(const struct summary *summary) {
	const struct contention *sum = &summary->contention;
	int64_t queued_ns = min64(sum->queue_wait_ns, 2 * sum->others_ran_ns);
	return summary->probes > 0
	           ? (double)add_ns(queued_ns, sum->stolen_ns) / (double)max64(sum->ran_ns, NS_PER_MS)
	           : NAN;
}
