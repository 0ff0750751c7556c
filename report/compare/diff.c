#include "report/compare/diff.h"

#include <math.h>

#include "report/compare/caveats.h"
#include "report/compare/culprits.h"
#include "report/compare/interval.h"
#include "report/json/value.h"

/* A category matters once its change is this part of the threshold, of the whole GPU time. */
#define CATEGORY_WEIGHT 0.2

/* Returns false if some run lacks the metric. */
static bool estimate_metric(const json_t *runs, enum metric metric, struct estimate *estimate) {
	size_t count = json_array_size(runs);
	double *values = calloc(count, sizeof(*values));
	bool all = values != NULL;
	for (size_t i = 0; all && i < count; i++) {
		values[i] = digest_metric(json_array_get(runs, i), metric);
		all = !isnan(values[i]);
	}
	if (all) {
		const json_t *first = json_object_get(json_object_get(json_array_get(runs, 0), "metrics"),
		                                      metric_names[metric]);
		*estimate = estimate_of_runs(values, count, json_number_value(json_array_get(first, 1)));
	}
	free(values);
	return all;
}

enum verdict { VERDICT_UNCHANGED, VERDICT_IMPROVEMENT, VERDICT_NOISY, VERDICT_REGRESSION };
static const char *const verdict_names[] = {"no change", "improvement", "too noisy to tell",
                                            "regression"};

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

static json_t *side_to_json(const json_t *runs) {
	const json_t *first = json_array_get(runs, 0);
	return json_pack("{sI sO? sO? sO? sO?}", "runs", (json_int_t)json_array_size(runs), "source",
	                 json_object_get(first, "source"), "gpu", json_object_get(first, "gpu"),
	                 "driver", json_object_get(first, "driver"), "tags",
	                 json_object_get(first, "tags"));
}

/* Returns whether all limits are kept. A limit on a figure that is missing is not. */
static bool check_limits(json_t *results, const json_t *new, const struct diff_options *options) {
	bool all_kept = true;
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		struct estimate estimate = {.mean = NAN};
		if (options->limits[metric] > 0) {
			bool kept =
			    estimate_metric(new, metric, &estimate) && estimate.mean <= options->limits[metric];
			json_array_append_new(
			    results, json_pack("{ss ss sf so sb}", "name", metric_names[metric], "title",
			                       metric_titles[metric], "limitMs", options->limits[metric],
			                       "newMs", json_rounded(estimate.mean), "kept", kept));
			all_kept &= kept;
		}
	}
	return all_kept;
}

json_t *diff_runs(const json_t *base, const json_t *new, const struct diff_options *options) {
	const char *standout;
	json_t *culprits = culprits_find(base, new, options->threshold, &standout);
	json_t *metrics = json_array();
	struct estimate before;
	struct estimate after;
	double gpu_ms = estimate_metric(base, METRIC_GPU, &before) ? before.mean : 0;
	enum verdict overall = VERDICT_UNCHANGED;
	bool standout_counts = false;
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		if (!estimate_metric(base, metric, &before) || !estimate_metric(new, metric, &after)) {
			continue;
		}
		struct difference d = difference_of(before, after, CONFIDENCE);
		enum verdict verdict = judge(
		    d,
		    options->threshold * fmax(d.base, metric < METRIC_GPU ? CATEGORY_WEIGHT * gpu_ms : 0),
		    metric == METRIC_P99);
		/* The total must lean the same way, or it is the other programs that got faster. */
		if (metric == METRIC_GPU && standout != NULL && verdict == VERDICT_NOISY &&
		    d.new - d.base > options->threshold / 2 * d.base) {
			verdict = VERDICT_REGRESSION;
			standout_counts = true;
		}
		if (verdict == VERDICT_REGRESSION || metric == METRIC_GPU || metric == METRIC_MEDIAN) {
			overall = verdict > overall ? verdict : overall;
		}
		json_t *row = json_pack("{ss ss ss}", "name", metric_names[metric], "title",
		                        metric_titles[metric], "verdict", verdict_names[verdict]);
		json_object_update_new(row, difference_to_json(d));
		json_array_append_new(metrics, row);
	}
	overall = json_array_size(metrics) == 0 ? VERDICT_NOISY : overall;
	json_t *limits = json_array();
	overall = check_limits(limits, new, options) ? overall : VERDICT_REGRESSION;
	return json_pack("{ss sf sf so so so so so so}", "verdict", verdict_names[overall], "threshold",
	                 options->threshold, "confidence", CONFIDENCE, "base", side_to_json(base),
	                 "new", side_to_json(new), "metrics", metrics, "limits", limits, "culprits",
	                 culprits, "notes", caveats_of(base, new, standout_counts ? standout : NULL));
}
