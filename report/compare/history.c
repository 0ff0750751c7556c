#include "report/compare/history.h"

#include <math.h>

#include "report/compare/trend.h"
#include "report/json/value.h"

#define DATE_LENGTH 10

/* One program can be many titles, which a tag tells apart. */
static const char *title_of(const json_t *digest) {
	const char *title = text_at(json_object_get(digest, "tags"), "title");
	return title[0] != '\0' ? title : text_at(digest, "source");
}

/* Figures taken in another way are not comparable, so they make a series of their own. */
static json_t *series_for(json_t *all, const json_t *digest) {
	struct buffer gpu = {0};
	struct buffer key = {0};
	digest_add_gpu(&gpu, digest);
	buffer_printf(&key, "%s\n%s\n%s\n%s", title_of(digest), buffer_text(&gpu),
	              text_at(digest, "timing"), text_at(digest, "detail"));
	if (json_object_get(all, buffer_text(&key)) == NULL) {
		json_object_set_new(all, buffer_text(&key),
		                    json_pack("{ss ss ss ss s[] s[] s[]}", "title", title_of(digest), "gpu",
		                              buffer_text(&gpu), "timing", text_at(digest, "timing"),
		                              "detail", text_at(digest, "detail"), "points", "steps",
		                              "creeps"));
	}
	json_t *series = json_object_get(all, buffer_text(&key));
	array_finish(&gpu);
	array_finish(&key);
	return series;
}

static bool same_member(const json_t *a, const json_t *b, const char *key) {
	return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* Repeated runs of one day, with the same tags and driver, make one point. */
static void add_run(json_t *series, const json_t *digest) {
	json_t *points = json_object_get(series, "points");
	json_t *point = json_array_get(points, json_array_size(points) - 1);
	const char *started = text_at(digest, "started");
	if (point == NULL || strncmp(text_at(point, "date"), started, DATE_LENGTH) != 0 ||
	    !same_member(point, digest, "tags") || !same_member(point, digest, "driver")) {
		point = json_pack("{ss# sO? sO? s[]}", "date", started, (int)strnlen(started, DATE_LENGTH),
		                  "tags", json_object_get(digest, "tags"), "driver",
		                  json_object_get(digest, "driver"), "runs");
		if (json_array_append_new(points, point) != 0) {
			return;
		}
	}
	json_array_append(json_object_get(point, "runs"), (json_t *)digest);
}

static void settle_point(json_t *point, double *scratch) {
	const json_t *runs = json_object_get(point, "runs");
	for (int metric = METRIC_GPU; metric < METRIC_COUNT; metric++) {
		size_t count = 0;
		for (size_t i = 0; i < json_array_size(runs); i++) {
			scratch[count] = digest_metric(json_array_get(runs, i), metric);
			count += !isnan(scratch[count]);
		}
		json_object_set_new(point, metric_names[metric],
		                    json_rounded(count > 0 ? stats_describe(scratch, count).median : NAN));
	}
	json_object_set_new(point, "runs", json_integer((json_int_t)json_array_size(runs)));
}

static bool find_trends(json_t *series, enum metric metric, double threshold, double *scratch) {
	json_t *usable = json_array();
	json_t *point;
	size_t index;
	json_array_foreach (json_object_get(series, "points"), index, point) {
		double value = number_at(point, metric_names[metric]);
		if (value > 0) {
			scratch[json_array_size(usable)] = value;
			json_array_append(usable, point);
		}
	}
	struct trend trend;
	size_t count = json_array_size(usable);
	bool ok = trend_find(&trend, scratch, count, threshold);
	for (size_t i = 0; i <= trend.steps.count; i++) {
		bool is_step = i < trend.steps.count;
		struct step step = is_step ? trend.steps.items[i] : (struct step){count - 1, trend.creep};
		if (step.change != 0) {
			json_array_append_new(json_object_get(series, is_step ? "steps" : "creeps"),
			                      json_pack("{ss ss so sO sO}", "name", metric_names[metric],
			                                "title", metric_titles[metric], "change",
			                                json_rounded(step.change), "before",
			                                json_array_get(usable, is_step ? step.at - 1 : 0),
			                                "after", json_array_get(usable, step.at)));
		}
	}
	array_finish(&trend.steps);
	json_decref(usable);
	return ok;
}

static int by_start(const void *a, const void *b) {
	return strcmp(text_at(*(json_t *const *)a, "started"), text_at(*(json_t *const *)b, "started"));
}

json_t *history_of(const json_t *digests, double threshold) {
	size_t count = json_array_size(digests);
	json_t **sorted = calloc(count + 1, sizeof(json_t *));
	double *scratch = calloc(count + 1, sizeof(*scratch));
	if (sorted == NULL || scratch == NULL) {
		free(sorted);
		free(scratch);
		return NULL;
	}
	for (size_t i = 0; i < count; i++) {
		sorted[i] = json_array_get(digests, i);
	}
	qsort(sorted, count, sizeof(json_t *), by_start);
	json_t *all = json_object();
	json_t *list = json_array();
	bool ok = true;
	for (size_t i = 0; i < count; i++) {
		add_run(series_for(all, sorted[i]), sorted[i]);
	}
	const char *key;
	json_t *series;
	json_object_foreach (all, key, series) {
		json_t *point;
		size_t index;
		json_array_foreach (json_object_get(series, "points"), index, point) {
			settle_point(point, scratch);
		}
		for (int metric = METRIC_GPU; metric < METRIC_COUNT; metric++) {
			ok &= find_trends(series, metric, threshold, scratch);
		}
		json_array_append(list, series);
	}
	free(sorted);
	free(scratch);
	json_decref(all);
	json_t *history = ok ? json_pack("{sO}", "series", list) : NULL;
	json_decref(list);
	return history;
}
