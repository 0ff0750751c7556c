#include <math.h>

#include "report/analyze/names.h"
#include "report/compare/circumstances.h"
#include "report/compare/pool.h"
#include "util/text.h"

#define UNLIKE_CALLS 2.0   /* times as many */
#define UNLIKE_BATCHES 1.3 /* times as slow */
#define BATCH_GAP_NS (600 * NS_PER_S)

/* One program may play several titles. */
static bool add_unlike_work(struct buffer *out, const struct run_list *runs) {
	const struct run *first = runs->items;
	for (const struct run *run = first; run < first + runs->count; run++) {
		if (fabs(log(run->work[WORK_CALLS] / first->work[WORK_CALLS])) > log(UNLIKE_CALLS)) {
			buffer_printf(
			    out, "%s makes %.0f calls a frame and %s %.0f, so they are not runs of one scene",
			    first->file, first->work[WORK_CALLS], run->file, run->work[WORK_CALLS]);
			return true;
		}
	}
	return false;
}

static bool share_a_batch(const struct run *a, const struct run *b) {
	if (a->batch != NULL || b->batch != NULL) {
		return strcmp(or_empty(a->batch), or_empty(b->batch)) == 0;
	}
	double apart_ns = fabs((double)(started_ns(a->started) - started_ns(b->started)));
	return apart_ns < BATCH_GAP_NS + 10 * a->seconds * 1e9;
}

/* Batches that agree may well be pooled, to get more runs. */
static bool add_unlike_batches(struct buffer *out, const struct run_list *runs) {
	const struct run *other = NULL;
	double least[2] = {INFINITY, INFINITY};
	double most[2] = {0, 0};
	size_t counts[2] = {0, 0};
	ARRAY_EACH (run, runs) {
		int group = !share_a_batch(runs->items, run);
		other = group ? run : other;
		least[group] = fmin(least[group], run->metrics[METRIC_GPU].ms);
		most[group] = fmax(most[group], run->metrics[METRIC_GPU].ms);
		counts[group]++;
	}
	bool unlike = other != NULL && counts[0] > 1 && counts[1] > 1 && most[0] + most[1] > 0 &&
	              (least[0] > UNLIKE_BATCHES * most[1] || least[1] > UNLIKE_BATCHES * most[0]);
	if (unlike) {
		buffer_printf(out,
		              "one side holds two batches of runs, such as %s and %s, whose GPU times lie "
		              "far apart; give each batch a folder",
		              runs->items->file, other->file);
	}
	return unlike;
}

bool caveats_add_conflict(struct buffer *out, const struct run_list *base,
                          const struct run_list *new, bool paired) {
	unsigned traits = paired ? MACHINE_TRAITS : ALL_TRAITS;
	/* Between the sides, another demo is named as a change. */
	return run_lists_differ(base, new, traits & ~(1U << TRAIT_STEP), out) ||
	       run_lists_differ(base, base, traits, out) || run_lists_differ(new, new, traits, out) ||
	       (!paired && (add_unlike_work(out, base) || add_unlike_work(out, new) ||
	                    add_unlike_batches(out, base) || add_unlike_batches(out, new)));
}

void caveats_add_notes(struct buffer *out, const struct run_list *base, const struct run_list *new,
                       bool judges_drift) {
	const struct run *other_driver = NULL;
	const struct run *no_gpu = NULL;
	const struct run *at_most = NULL;
	unsigned caveats = 0;
	for (size_t i = base->count + new->count; i-- > 0;) {
		const struct run *run = i < base->count ? &base->items[i] : &new->items[i - base->count];
		bool both_say = run->driver != NULL && base->items->driver != NULL;
		other_driver =
		    both_say && strcmp(driver_name(run->driver), driver_name(base->items->driver)) != 0
		        ? run
		        : other_driver;
		no_gpu = or_empty(run->gpu)[0] == '\0' ? run : no_gpu;
		at_most = run->at_most ? run : at_most;
		caveats |= run->caveats;
	}
	if (caveats_add_conflict(out, base, new, !judges_drift)) {
		buffer_add(out, "", 1);
	}
	if (other_driver != NULL) {
		buffer_printf(out, "the driver differs: %s has %s, and %s has %s%c", base->items->file,
		              base->items->driver, other_driver->file, other_driver->driver, '\0');
	}
	if (no_gpu != NULL) {
		buffer_printf(out, "warning: %s does not name its GPU, so it may come from another%c",
		              no_gpu->file, '\0');
	}
	if (at_most != NULL) {
		buffer_printf(out,
		              "the GPU times of %s may include waiting for the program, so the GPU took at "
		              "most that long%c",
		              at_most->file, '\0');
	}
	for (int i = 0; i < CAVEAT_COUNT; i++) {
		if (caveats & 1U << i) { /* without its full stop */
			buffer_printf(out, "%.*s%c", (int)strlen(caveat_texts[i]) - 1, caveat_texts[i], '\0');
		}
	}
	if (judges_drift && base->count + new->count < 5) {
		buffer_printf(
		    out,
		    "one run cannot show how much runs differ by chance, nor can two, so 5%% is assumed "
		    "and only large changes stand out; record each side with glprof run --repeat 5%c",
		    '\0');
	}
}
