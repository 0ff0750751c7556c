#include "cli/nightly/creep.h"

#include <math.h>

#include "cli/files/nights.h"
#include "report/compare/trend.h"
#include "report/format/json/value.h"

static void convict(struct diff *diff, struct creep creep) {
	diff->verdict = VERDICT_REGRESSION;
	diff->evidence = EVIDENCE_CREEP;
	diff->creep = creep;
}

struct course {
	ARRAY(double) frame_ms, slowness;
};

static void add_night(struct course *course, const struct run_list *runs, const struct diff *diff) {
	double slowness = 0;
	bool counts = runs->count > 0 && runs_mean(runs, METRIC_MEDIAN) > 0;
	ARRAY_EACH (run, runs) {
		slowness += run->probe_ms * (1 + run->waiting) / (double)runs->count;
		counts &= !runs_differ(run, diff->base->items, ALL_TRAITS, NULL) &&
		          !run_is_throttled(run, runs_throttled_share(diff->base));
	}
	if (counts) {
		array_add(&course->frame_ms, runs_mean(runs, METRIC_MEDIAN));
		array_add(&course->slowness, slowness > 0 ? slowness : 1);
	}
}

static double creep_of(const double *values, size_t count, double threshold) {
	struct trend trend;
	trend_find(&trend, values, count, threshold);
	array_finish(&trend.steps);
	return trend.creep;
}

void creep_judge_trend(struct diff *diff, const json_t *nights) {
	struct course course = {0};
	if (diff->verdict != VERDICT_NOISY || diff->throttled[1] != NULL) {
		return;
	}
	for (size_t i = 0; i < json_array_size(nights); i++) {
		SCOPED_BY(run_list_finish) struct run_list runs = {0};
		night_add_runs(&runs, json_array_get(nights, i));
		add_night(&course, &runs, diff);
	}
	add_night(&course, diff->new, diff);
	size_t count = course.frame_ms.count;
	double creep = creep_of(course.frame_ms.items, count, diff->options.threshold);
	if (creep > 0 && creep_of(course.slowness.items, count, diff->options.threshold) <= 0) {
		convict(diff, (struct creep){METRIC_MEDIAN, log1p(creep), NAN, count});
	}
	array_finish(&course.frame_ms);
	array_finish(&course.slowness);
}

/* The sums up to the last night whose new build is tonight's old one, or NULL. */
static const json_t *sums_before(const struct diff *diff, const json_t *nights) {
	for (size_t i = json_array_size(nights); i-- > 0;) {
		SCOPED_BY(run_list_finish) struct run_list runs = {0};
		night_add_runs(&runs, json_array_get(nights, i));
		if (runs.count > 0 && runs_have_one_build(&runs, diff->base->items)) {
			return json_object_get(json_array_get(nights, i), "sinceBaseline");
		}
	}
	return NULL;
}

json_t *creep_judge_chain(struct diff *diff, const json_t *nights) {
	const enum metric metrics[] = {diff->is_capped ? METRIC_THREAD : METRIC_TYPICAL, METRIC_GPU};
	const json_t *before = sums_before(diff, nights);
	json_t *sums = json_object();
	for (size_t i = 0; i < LENGTH(metrics); i++) {
		const json_t *old = json_object_get(before, metric_names[metrics[i]]);
		const struct metric_change *change = diff_metric(diff, metrics[i]);
		change = change != NULL && change->is_doubted ? diff_metric(diff, METRIC_PROCESS) : change;
		struct creep sum = {metrics[i], number_at(old, "log"), number_at(old, "margin"),
		                    (size_t)fmax(number_at(old, "nights"), 0)};
		/* Of two builds that reports cannot tell apart, the old one may be the same every night. */
		if (change != NULL && change->enough > 0 &&
		    !runs_have_one_build(diff->base, diff->new->items)) {
			struct difference d = change->difference;
			double scale = change->enough / diff->options.threshold;
			sum.change += log1p((d.new - d.base) / scale);
			sum.margin = hypot(sum.margin, (d.high - d.low) / scale / 2);
			sum.nights++;
		}
		if (!verdict_table[diff->verdict].fails && number_at(old, "nights") > 0 &&
		    sum.change > fmax(log1p(diff->options.threshold), sum.margin)) {
			convict(diff, sum);
		}
		json_update(sums, "{s{so so so}}", metric_names[metrics[i]], "log",
		            json_rounded(sum.change), "margin", json_rounded(sum.margin), "nights",
		            json_count(sum.nights));
	}
	return sums;
}
