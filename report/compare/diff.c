#include "report/compare/diff.h"

#include <math.h>

#include "util/text.h"

/* A category matters once its change is this part of the threshold, of the whole GPU time. */
#define CATEGORY_WEIGHT 0.2
#define SMALL_SHARE 0.002
/* A busier machine also cools the caches, so it costs more than the waiting alone shows. */
#define BUSY_POWER 1.5
#define BUSY_CONFIDENCE 0.8
#define LEAST_BUSY 0.03

const struct verdict_row verdict_table[] = {
    [VERDICT_UNCHANGED] = {"no change", 0, false, true},
    [VERDICT_IMPROVEMENT] = {"improvement", 1, false, true},
    [VERDICT_NOISY] = {"too noisy to tell", 2, false, false},
    [VERDICT_REGRESSION] = {"regression", 3, true, true},
    [VERDICT_BROKEN] = {"broken", 4, true, false},
};
const char *const gate_names[GATE_COUNT] = {"time", "work"};

static enum verdict heavier(enum verdict a, enum verdict b) {
	return verdict_table[b].weight > verdict_table[a].weight ? b : a;
}

/* Its values are NAN where a run lacks the metric. */
static struct sample sample_metric(const struct run_list *runs, enum metric metric, double *room) {
	for (size_t i = 0; i < runs->count; i++) {
		room[i] = runs->items[i].metrics[metric].ms;
	}
	return (struct sample){room, runs->count,
	                       runs->count == 1 ? runs->items[0].metrics[metric].variance : 0};
}

/* How many times slower the new side's machine was, as far as that is clear; else 1. */
static double machine_factor(const struct diff *diff, double *scratch) {
	double *room[] = {scratch, scratch + diff->base->count};
	for (size_t i = 0; i < diff->base->count; i++) {
		room[0][i] = diff->base->items[i].slowness;
	}
	for (size_t i = 0; i < diff->new->count; i++) {
		room[1][i] = diff->new->items[i].slowness;
	}
	struct difference d = difference_of((struct sample){room[0], diff->base->count, 0},
	                                    (struct sample){room[1], diff->new->count, 0},
	                                    (struct method){.confidence = BUSY_CONFIDENCE});
	bool clear = (d.low > 0 || d.high < 0) && fabs(log(d.new / d.base)) > LEAST_BUSY;
	return clear && !diff->options.paired ? d.new / d.base : 1;
}

static void allow_for_machine(struct difference *d, double factor) {
	double *end = factor > 1 ? &d->low : &d->high;
	*end = (d->base + *end) / pow(factor, BUSY_POWER) - d->base;
}

/* `enough` is the smallest change that matters. A p99 rests on few frames, so there its whole
 * interval has to be beyond that. */
static enum verdict judge(struct difference d, double enough, bool tail) {
	double change = d.new - d.base;
	if (change > enough && d.low > (tail ? enough : 0)) {
		return VERDICT_REGRESSION;
	}
	if (change < -enough && d.high < (tail ? -enough : 0)) {
		return VERDICT_IMPROVEMENT;
	}
	return d.high <= enough ? VERDICT_UNCHANGED : VERDICT_NOISY;
}

static size_t runs_to_settle(const struct diff *diff, struct difference d, struct method method) {
	double change = log(d.new / d.base);
	double threshold = log1p(diff->options.threshold);
	size_t needed = difference_runs_needed(
	    d, change > threshold ? change : fmax(threshold - change, threshold / 2), method);
	return needed > diff->new->count ? needed : 2 * diff->new->count;
}

static void judge_times(struct diff *diff, double *scratch) {
	double threshold = diff->options.threshold;
	double gpu_ms = fmax(runs_mean(diff->base, METRIC_GPU), 0);
	double factor = machine_factor(diff, scratch);
	bool in_software = strcmp(or_empty(diff->new->items[0].timing), timing_names[TIMING_SYNC]) == 0;
	struct method method = {diff->options.paired, diff->confidence, SMALL_SHARE * gpu_ms,
	                        .sequential = true};
	enum verdict overall = VERDICT_UNCHANGED;
	for (int metric = 0; metric < FIGURE_COUNT; metric++) {
		struct sample before = sample_metric(diff->base, metric, scratch);
		struct sample after = sample_metric(diff->new, metric, scratch + before.count);
		if ((metric_is_frame_time(metric) && method.paired != (metric == METRIC_TYPICAL)) ||
		    isnan(runs_mean(diff->base, metric) + runs_mean(diff->new, metric))) {
			continue;
		}
		struct difference d = difference_of(before, after, method);
		allow_for_machine(&d, metric_is_frame_time(metric) || in_software ? factor : 1);
		enum verdict verdict = judge(
		    d, threshold * fmax(d.base, metric < CATEGORY_COUNT ? CATEGORY_WEIGHT * gpu_ms : 0),
		    metric == METRIC_P99);
		/* The total must lean the same way, or it is the other programs that got faster. */
		const char *standout = diff->culprits[KEY_PROGRAM].standout;
		if (metric == METRIC_GPU && standout != NULL && verdict == VERDICT_NOISY &&
		    d.new - d.base > threshold / 2 * d.base && (factor <= 1 || !in_software)) {
			verdict = VERDICT_REGRESSION;
			buffer_printf(&diff->notes,
			              "%s has clearly grown against the other programs, which drift of the "
			              "machine cannot explain%c",
			              standout, '\0');
		}
		bool is_main = metric >= CATEGORY_COUNT && metric != METRIC_P99;
		if (is_main || (verdict == VERDICT_REGRESSION && !method.paired)) {
			overall = heavier(overall, verdict);
		}
		if (is_main && verdict == VERDICT_NOISY && factor == 1) {
			diff->runs_needed =
			    (size_t)fmax((double)diff->runs_needed, (double)runs_to_settle(diff, d, method));
		}
		diff->metrics[diff->metric_count++] = (struct metric_change){metric, verdict, d};
	}
	if (factor != 1 && diff->options.gate == GATE_TIME) {
		buffer_printf(&diff->notes,
		              "the machine was %.0f%% slower or busier for the %s runs, which the "
		              "intervals allow for; glprof ab and --gate work do not depend on that%c",
		              100 * (fmax(factor, 1 / factor) - 1), factor > 1 ? "new" : "base", '\0');
	}
	diff->verdict = diff->metric_count > 0 ? overall : VERDICT_NOISY;
}

/* Returns the mean, and raises `spread`. */
static double count_of(const struct run_list *runs, enum work_kind work, double *spread) {
	double sum = 0;
	double least = INFINITY;
	double most = 0;
	for (size_t i = 0; i < runs->count; i++) {
		sum += runs->items[i].work[work];
		least = fmin(least, runs->items[i].work[work]);
		most = fmax(most, runs->items[i].work[work]);
	}
	*spread = fmax(*spread, most > 0 ? 1 - least / most : 0);
	return sum / (double)runs->count;
}

static void compare_counts(struct diff *diff) {
	double threshold = diff->options.threshold;
	for (int work = 0; work < WORK_COUNT; work++) {
		struct count_change change = {.work = work};
		struct work_change *means = &change.means;
		means->base = count_of(diff->base, work, &change.spread);
		means->new = count_of(diff->new, work, &change.spread);
		change.verdict = change.spread > threshold / 2                ? VERDICT_NOISY
		                 : means->new > (1 + threshold) * means->base ? VERDICT_REGRESSION
		                 : means->new < (1 - threshold) * means->base ? VERDICT_IMPROVEMENT
		                                                              : VERDICT_UNCHANGED;
		if (means->base + means->new > 0) {
			diff->counts[diff->count_count++] = change;
		}
	}
}

static void judge_counts(struct diff *diff) {
	diff->verdict = diff->count_count > 0 ? VERDICT_UNCHANGED : VERDICT_NOISY;
	for (size_t i = 0; i < diff->count_count; i++) {
		const struct count_change *change = &diff->counts[i];
		diff->verdict = heavier(diff->verdict, change->verdict);
		if (change->verdict == VERDICT_NOISY && diff->conflict.count == 0) {
			buffer_printf(&diff->conflict,
			              "the runs of one side differ by %.2f%% in %s; --gate work needs a "
			              "program that draws the same frames every time",
			              100 * change->spread, work_titles[change->work]);
		}
	}
	int lacking = !!isnan(diff->base->items[0].work[WORK_FRAGMENTS]) +
	              !!isnan(diff->new->items[0].work[WORK_FRAGMENTS]);
	if (lacking == 1 && diff->conflict.count == 0) {
		buffer_add_text(&diff->conflict, "only one side has counted fragments");
	}
	if (lacking > 0) {
		buffer_printf(&diff->notes,
		              "fragments are not compared; record both sides with GLPROF_FRAGMENTS=on%c",
		              '\0');
	}
}

/* A limit on a figure that is missing is not kept. */
static void check_limits(struct diff *diff) {
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		double limit_ms = diff->options.limits[metric];
		if (limit_ms > 0) {
			double new_ms = runs_mean(diff->new, metric);
			bool kept = new_ms <= limit_ms;
			diff->limits[diff->limit_count++] =
			    (struct limit_check){metric, limit_ms, new_ms, kept};
			diff->verdict = kept ? diff->verdict : VERDICT_REGRESSION;
		}
	}
}

static void compare(struct diff *diff) {
	const struct diff_options *options = &diff->options;
	SCOPED double *scratch = xcalloc(diff->base->count + diff->new->count, sizeof(*scratch));
	culprits_find(diff->culprits, diff->base, diff->new, options->threshold, options->paired);
	caveats_add_conflict(&diff->conflict, diff->base, diff->new, options->paired);
	judge_times(diff, scratch);
	compare_counts(diff);
	if (options->gate == GATE_WORK) {
		judge_counts(diff);
	}
	check_limits(diff);
	caveats_add_notes(&diff->notes, diff->base, diff->new,
	                  options->gate == GATE_TIME && !options->paired);
}

void diff_init(struct diff *diff, const struct run_list *base, const struct run_list *new,
               const struct diff_options *options) {
	*diff = (struct diff){base, new, *options, options->paired ? PAIRED_CONFIDENCE : CONFIDENCE,
	                      .verdict = VERDICT_NOISY};
	struct pool *pools = diff->pools;
	pool_init(&pools[0], base, base);
	pool_init(&pools[1], new, base);
	size_t bad = pools[1].broken + pools[1].short_runs;
	BUFFER_EACH_STRING (fault, &pools[0].faults) {
		buffer_printf(&diff->notes, "%s, and is left out%c", fault, '\0');
	}
	for (int side = 0; side < 2 && options->gate == GATE_TIME && !options->paired; side++) {
		pool_drop_outlier(&pools[side], &diff->notes);
	}
	circumstances_compare(&diff->changes, base->items, new->items);
	if (pools[0].runs.count > 0 && pools[1].runs.count > 0 &&
	    (!options->paired || (pools[0].runs.count == base->count && bad == 0))) {
		diff->base = &pools[0].runs;
		diff->new = &pools[1].runs;
		compare(diff);
	}
	if (bad > 0) {
		buffer_add_text(&diff->breakage, pools[1].faults.items);
		bool only_a_few_short = pools[1].broken == 0 && 2 * bad < new->count;
		diff->verdict = only_a_few_short && diff->verdict == VERDICT_REGRESSION ? diff->verdict
		                                                                        : VERDICT_BROKEN;
	}
	if (bad > 1) {
		buffer_printf(&diff->breakage, "; %zu of the %zu new runs are broken", bad, new->count);
	}
	buffer_text(&diff->breakage);
	buffer_text(&diff->conflict);
	diff->runs_needed *= diff->verdict == VERDICT_NOISY && options->gate == GATE_TIME;
}

void diff_finish(struct diff *diff) {
	pool_finish(&diff->pools[0]);
	pool_finish(&diff->pools[1]);
	array_finish(&diff->breakage);
	array_finish(&diff->conflict);
	array_finish(&diff->changes);
	array_finish(&diff->notes);
}

bool diff_fails(const struct diff *diff, bool strict) {
	return verdict_table[diff->verdict].fails ||
	       (strict && !verdict_table[diff->verdict].is_answer);
}
