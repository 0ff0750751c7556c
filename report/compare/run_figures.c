/* The times of a run: of the whole, of each frame, and of each call. */

#include <math.h>

#include "report/compare/run.h"

#define BLOCKS 8
#define UNREAD_NS (2 * NS_PER_MS) /* see usage_of_frame() */
#define MOST_UNREAD 16
#define MOST_CALLS 1000000

_Static_assert((int)METRIC_GPU == (int)BRIEF_GPU, "GPU times have the same numbers in both");

static double pick(const struct distribution *times, int metric) {
	return times->count == 0         ? NAN
	       : metric == METRIC_MEDIAN ? times->median
	       : metric == METRIC_P99    ? times->p99
	                                 : times->mean;
}

/* Short frames are measured several at a time, and only the last of them has the reading. */
static double cpu_ms(const struct brief *row, const struct brief *end, int metric) {
	const struct brief *read = row;
	for (int64_t ns = 0; read + 1 < end && read - row < MOST_UNREAD &&
	                     wide(read->running_ns) <= 0 && (ns += wide(read->frame_ns)) < UNREAD_NS;) {
		read++;
	}
	int64_t ns = metric == METRIC_THREAD ? wide(read->running_ns) : wide(read->process_cpu_ns);
	return ns > 0 && wide(read->frame_ns) > 0
	           ? to_ms(ns) * (double)wide(row->frame_ns) / (double)wide(read->frame_ns)
	           : NAN;
}

static double row_ms(const struct brief *row, const struct brief *end, int metric) {
	if (metric_is_cpu_time(metric)) {
		return row->paced ? cpu_ms(row, end, metric) : NAN;
	}
	if (metric_is_frame_time(metric)) {
		return row->paced ? to_ms(wide(row->frame_ns)) : NAN;
	}
	return row->timed ? brief_figure(row, metric) / 1e6 : NAN;
}

/* The metric over some of the rows, or NAN. */
static double measure(const struct brief *rows, size_t count, int metric, double *scratch) {
	size_t used = 0;
	double sum = 0;
	for (const struct brief *row = rows; row < rows + count; row++) {
		double ms = row_ms(row, rows + count, metric);
		if (!isnan(ms)) {
			scratch[used] = metric == METRIC_TYPICAL ? log(fmax(ms, 1e-6)) : ms;
			sum += scratch[used++];
		}
	}
	if (metric == METRIC_MEDIAN || metric == METRIC_P99) {
		struct distribution times = stats_describe(scratch, used);
		return pick(&times, metric);
	}
	return used == 0                  ? NAN
	       : metric == METRIC_TYPICAL ? exp(sum / (double)used)
	                                  : sum / (double)used;
}

/* Neighbouring frames are alike, so the spread comes from a few long blocks, not from frames. */
static struct figure figure_of(const struct summary *summary, int metric, double *scratch) {
	size_t count = summary->briefs.count;
	double blocks[BLOCKS];
	size_t used = 0;
	for (size_t i = 0; i < BLOCKS; i++) {
		size_t first = count * i / BLOCKS;
		blocks[used] = measure(summary->briefs.items + first, count * (i + 1) / BLOCKS - first,
		                       metric, scratch);
		used += !isnan(blocks[used]);
	}
	double ms = metric >= METRIC_COUNT ? measure(summary->briefs.items, count, metric, scratch)
	                                   : pick(metric_is_frame_time(metric) ? &summary->frame_time
	                                          : metric == METRIC_GPU       ? &summary->gpu_time
	                                                                 : &summary->categories[metric],
	                                          metric);
	return (struct figure){ms, used > 1 ? stats_estimate(blocks, used).variance : 0};
}

/* A software renderer's own threads are its GPU. */
static void keep_owners(struct run *run, const struct cpu_shares *shares) {
	for (int owner = 0; owner < OWNER_COUNT; owner++) {
		run->owners[owner] = (struct figure){shares->samples > 0 ? 0 : NAN, 0};
	}
	ARRAY_EACH (share, &shares->owners) {
		if (share->kind != NODE_DRIVER && share->kind != NODE_GLPROF) {
			run->owners[OWNER_PROGRAM].ms += share->ms;
			run->owners[OWNER_PROGRAM].variance += pow(share->margin_ms / 2, 2);
		}
	}
	ARRAY_EACH (share, &shares->entry_points) {
		if (!run_is_in_software(run) || strcmp(share->name, DRIVER_THREADS) != 0) {
			run->owners[OWNER_DRIVER].ms += share->ms;
			run->owners[OWNER_DRIVER].variance += pow(share->margin_ms / 2, 2);
		}
	}
}

static int by_frame(const void *a, const void *b) {
	return ORDER(((const struct step_row *)a)->frame, ((const struct step_row *)b)->frame);
}

static int by_key(const void *a, const void *b) {
	return ORDER(((const struct run_frame *)a)->key, ((const struct run_frame *)b)->key);
}

/* A long load can be cut into more frames in one run than in another, but never into more steps. */
static void keep_series(struct run *run, const struct summary *summary) {
	ARRAY_EACH (row, &summary->briefs) {
		const struct step_row *step =
		    array_find(&run->steps, &(struct step_row){.frame = row->number}, by_frame);
		if (!row->paced || (step == NULL && run->steps.count > 0)) {
			continue;
		}
		struct run_frame frame = {step != NULL ? step->facts.number : (int64_t)row->number,
		                          row->number, .calls = (float)wide(row->calls)};
		for (int metric = 0; metric < FIGURE_COUNT; metric++) {
			frame.ms[metric] =
			    (float)row_ms(row, summary->briefs.items + summary->briefs.count, metric);
		}
		array_add(&run->series, frame);
	}
	array_sort(&run->series, by_key);
}

/* How many clears a software renderer times with the draws depends on the budget and the version,
 * so only the sum of the two categories can be compared. */
static void join_other_to_render(struct run *run) {
	struct figure *metrics = run->metrics;
	metrics[CATEGORY_RENDER].ms += metrics[CATEGORY_OTHER].ms;
	metrics[CATEGORY_RENDER].variance += metrics[CATEGORY_OTHER].variance;
	metrics[CATEGORY_OTHER] = (struct figure){0};
	ARRAY_EACH (frame, &run->series) {
		frame->ms[CATEGORY_RENDER] += frame->ms[CATEGORY_OTHER];
		frame->ms[CATEGORY_OTHER] = 0;
	}
}

void run_keep_figures(struct run *run, const struct summary *summary, bool with_series) {
	SCOPED double *scratch = xcalloc(summary->briefs.count, sizeof(*scratch));
	for (int metric = 0; metric < FIGURE_COUNT; metric++) {
		run->metrics[metric] = figure_of(summary, metric, scratch);
	}
	keep_owners(run, &summary->cpu_shares);
	if (with_series) {
		keep_series(run, summary);
	}
	if (run_is_in_software(run) && text_is_same(run->detail, "auto")) {
		join_other_to_render(run);
	}
}

static int by_number(const void *number, const void *item) {
	return ORDER(*(const uint64_t *)number, ((const struct run_frame *)item)->number);
}

static void add_event(struct run *run, const struct event *event, int64_t frame_key) {
	for (int key = 0; key < KEY_COUNT; key++) {
		struct run_item *item = (struct run_item *)run_item(
		    run, key, event->keys[key] != NULL ? event->keys[key] : RANK_NONE);
		if (item != NULL && !(event->mixed & 1U << key)) {
			array_add(&item->calls,
			          ((struct timed_call){frame_key, (float)to_ms(event->duration_ns)}));
		}
	}
}

void run_keep_calls(struct run *run, struct input *input) {
	size_t calls = 0;
	bool ok = input_read_again(input);
	for (const struct frame *frame;
	     ok && calls < MOST_CALLS && (frame = input_next(input)) != NULL;) {
		const struct run_frame *own = array_find(&run->series, &frame->number, by_number);
		for (size_t i = 0; own != NULL && i < frame->event_count; i++, calls++) {
			add_event(run, &frame->events[i], own->key);
		}
		run->series.count = calls < MOST_CALLS || own == NULL
		                        ? run->series.count
		                        : (size_t)(own - run->series.items) + 1;
	}
}
