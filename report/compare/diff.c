#include "report/compare/diff.h"

#include <math.h>

#include "report/render/json.h"

/* One run cannot show how much whole runs differ, so this much is assumed. */
#define ASSUMED_DRIFT 0.05
#define ASSUMED_FREEDOM 30
/* Runs that happen to agree exactly do not make a figure certain. */
#define LEAST_DRIFT 0.002
/* A category matters once its change is this part of the threshold, of the whole GPU time. */
#define CATEGORY_WEIGHT 0.2

struct estimate estimate_of_runs(const double *values, size_t count, double single_variance) {
	struct estimate estimate =
	    count > 1
	        ? stats_estimate(values, count)
	        : (struct estimate){values[0], single_variance + pow(ASSUMED_DRIFT * values[0], 2),
	                            ASSUMED_FREEDOM};
	estimate.variance =
	    fmax(estimate.variance, pow(LEAST_DRIFT * estimate.mean, 2) / (double)count);
	return estimate;
}

struct difference difference_of(struct estimate base, struct estimate new, double confidence) {
	double margin = stats_margin(base, new, confidence);
	return (struct difference){base.mean, new.mean, new.mean - base.mean - margin,
	                           new.mean - base.mean + margin};
}

json_t *difference_to_json(struct difference d) {
	return json_pack("{so so so so so so}", "baseMs", json_rounded(d.base), "newMs",
	                 json_rounded(d.new), "changeMs", json_rounded(d.new - d.base), "change",
	                 json_rounded((d.new - d.base) / d.base), "low", json_rounded(d.low / d.base),
	                 "high", json_rounded(d.high / d.base));
}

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

static const json_t *run_at(const json_t *base, const json_t *new, size_t index) {
	return index < json_array_size(base) ? json_array_get(base, index)
	                                     : json_array_get(new, index - json_array_size(base));
}

static const char *trait_of(struct buffer *text, const json_t *run, const char *key) {
	buffer_clear(text);
	strcmp(key, "gpu") == 0 ? digest_add_gpu(text, run) : buffer_add_text(text, text_at(run, key));
	return buffer_text(text);
}

/* Adds "A has x, B has y" for the first two runs that both state the trait, and differ in it. */
static bool add_mismatch(struct buffer *out, const json_t *base, const json_t *new, const char *key,
                         const char *what) {
	struct buffer texts[2] = {{0}};
	const json_t *first = NULL;
	bool differs = false;
	for (size_t i = 0; !differs && run_at(base, new, i) != NULL; i++) {
		const json_t *run = run_at(base, new, i);
		const char *value = trait_of(&texts[first != NULL], run, key);
		differs = first != NULL && value[0] != '\0' && strcmp(value, buffer_text(&texts[0])) != 0;
		first = first == NULL && value[0] != '\0' ? run : first;
		if (differs) {
			buffer_printf(out, "the %s differs: %s has %s, and %s has %s", what,
			              text_at(first, "file"), buffer_text(&texts[0]), text_at(run, "file"),
			              value);
		}
	}
	array_finish(&texts[0]);
	array_finish(&texts[1]);
	return differs;
}

bool diff_add_conflict(struct buffer *out, const json_t *base, const json_t *new) {
	return add_mismatch(out, base, new, "gpu", "GPU") ||
	       add_mismatch(out, base, new, "timing", "timing") ||
	       add_mismatch(out, base, new, "detail", "detail setting") ||
	       add_mismatch(out, base, NULL, "source", "program") ||
	       add_mismatch(out, new, NULL, "source", "program");
}

static void add_note(json_t *notes, struct buffer *text) {
	if (text->count > 0) {
		json_array_append_new(notes, json_text(buffer_text(text)));
	}
	buffer_clear(text);
}

static json_t *notes_on(const json_t *base, const json_t *new, const char *standout) {
	json_t *notes = json_array();
	struct buffer text = {0};
	if (standout != NULL) {
		buffer_printf(&text,
		              "%s has clearly grown against the other programs, which drift of the machine "
		              "cannot explain",
		              standout);
		add_note(notes, &text);
	}
	diff_add_conflict(&text, base, new);
	add_note(notes, &text);
	add_mismatch(&text, base, new, "driver", "driver");
	add_note(notes, &text);
	for (size_t i = 0; run_at(base, new, i) != NULL && text.count == 0; i++) {
		if (text_at(run_at(base, new, i), "gpu")[0] == '\0') {
			buffer_printf(&text, "warning: %s does not name its GPU, so it may come from another",
			              text_at(run_at(base, new, i), "file"));
		}
	}
	add_note(notes, &text);
	if (json_array_size(base) == 1 || json_array_size(new) == 1) {
		buffer_add_text(
		    &text, "one run cannot show how much runs differ by chance, so 5% is assumed and only "
		           "large changes stand out; record each side with glprof run --repeat 5");
	}
	add_note(notes, &text);
	array_finish(&text);
	return notes;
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
	                 culprits, "notes", notes_on(base, new, standout_counts ? standout : NULL));
}
