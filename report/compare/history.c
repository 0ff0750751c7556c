#include "report/compare/history.h"

#include <math.h>

#include "report/compare/trend.h"
#include "util/text.h"

#define MOST_VARIANTS 64
#define NIGHT_NS (NS_PER_S * 3600 * 4)

static bool same_text(const char *a, const char *b) {
	return strcmp(or_empty(a), or_empty(b)) == 0;
}

static const char *title_of(const struct digest *run) {
	const char *title = or_empty(tag_find(&run->tags, "title"));
	return title[0] != '\0' ? title : or_empty(run->source);
}

/* A commit's tag moves on for good. One that keeps coming back to its values names a variant. */
static bool names_a_variant(const struct digest_list *runs, const char *title, const char *key) {
	const char *seen[MOST_VARIANTS];
	const char *last = NULL;
	size_t count = 0;
	size_t returns = 0;
	for (const struct digest *run = runs->items; run < runs->items + runs->count; run++) {
		const char *value = or_empty(tag_find(&run->tags, key));
		if (!same_text(title_of(run), title) || (last != NULL && same_text(value, last))) {
			continue;
		}
		size_t i = 0;
		while (i < count && !same_text(seen[i], value)) {
			i++;
		}
		if (i == MOST_VARIANTS) {
			return false;
		}
		returns += i < count;
		count += i == count;
		seen[i] = last = value;
	}
	return count > 1 && (returns >= count || strcmp(key, "scene") == 0);
}

static char *variant_of(const struct digest_list *runs, const struct digest *run) {
	struct buffer text = {0};
	for (size_t i = 0; i < run->tags.count; i++) {
		struct tag tag = run->tags.items[i];
		if (names_a_variant(runs, title_of(run), tag.key)) {
			buffer_printf(&text, "%s%s=%s", text.count > 0 ? ", " : "", tag.key, tag.value);
		}
	}
	buffer_text(&text);
	return text.items;
}

/* One program can be many titles, which a tag tells apart. Figures taken in another way are not
 * comparable, so they make a series of their own. */
static struct series *series_for(struct history *history, const struct digest *run, char *variant) {
	struct series wanted = {title_of(run),
	                        or_empty(run->gpu),
	                        or_empty(run->timing),
	                        or_empty(run->detail),
	                        .gpu_length = gpu_name_length(or_empty(run->gpu)),
	                        .variant = variant};
	for (size_t i = 0; i < history->series.count; i++) {
		struct series *series = &history->series.items[i];
		if (same_text(series->title, wanted.title) && series->gpu_length == wanted.gpu_length &&
		    memcmp(series->gpu, wanted.gpu, (size_t)wanted.gpu_length) == 0 &&
		    same_text(series->timing, wanted.timing) && same_text(series->detail, wanted.detail) &&
		    same_text(series->variant, variant)) {
			free(variant);
			return series;
		}
	}
	struct series *series = array_push(&history->series);
	if (series != NULL) {
		*series = wanted;
	} else {
		free(variant);
	}
	return series;
}

static bool share_a_point(const struct digest *a, const struct digest *b) {
	bool same = (strncmp(a->started, b->started, DATE_LENGTH) == 0 ||
	             started_ns(b->started) - started_ns(a->started) < NIGHT_NS) &&
	            same_text(a->driver, b->driver) && a->tags.count == b->tags.count;
	for (size_t i = 0; same && i < a->tags.count; i++) {
		const char *value = tag_find(&b->tags, a->tags.items[i].key);
		same = value != NULL && same_text(value, a->tags.items[i].value);
	}
	return same;
}

static struct point point_of(const struct digest *const *runs, size_t count, double *scratch) {
	struct point point = {.first = runs[0], .runs = count};
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		size_t used = 0;
		for (size_t i = 0; i < count; i++) {
			scratch[used] = runs[i]->metrics[metric].ms;
			used += !isnan(scratch[used]);
		}
		point.ms[metric] = used > 0 ? stats_describe(scratch, used).median : NAN;
	}
	return point;
}

static bool make_points(struct series *series, double *scratch) {
	const struct digest **runs = series->runs.items;
	for (size_t first = 0, end = 0; first < series->runs.count; first = end) {
		while (end < series->runs.count && share_a_point(runs[first], runs[end])) {
			end++;
		}
		if (!array_append(&series->points, point_of(runs + first, end - first, scratch))) {
			return false;
		}
	}
	return true;
}

static bool add_finding(struct finding_list *list, struct finding finding) {
	bool ok =
	    circumstances_compare(&finding.changes, finding.before->first, finding.after->first) &&
	    array_append(list, finding);
	if (!ok) {
		array_finish(&finding.changes);
	}
	return ok;
}

static void finish_findings(struct finding_list *list) {
	for (size_t i = 0; i < list->count; i++) {
		array_finish(&list->items[i].changes);
	}
	array_finish(list);
}

static bool set_broken_aside(struct series *series) {
	size_t endings[ENDING_COUNT] = {0};
	size_t count = series->runs.count;
	for (size_t i = 0; i < count; i++) {
		endings[series->runs.items[i]->ending]++;
	}
	series->runs.count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct digest *run = series->runs.items[i];
		if (!ending_is_broken(run->ending, endings[run->ending], count)) {
			series->runs.items[series->runs.count++] = run;
		} else if (!array_append(&series->broken, run)) {
			return false;
		}
	}
	return true;
}

static bool find_trends(struct series *series, enum metric metric, double threshold,
                        double *scratch) {
	const struct point **usable = calloc(series->points.count + 1, sizeof(*usable));
	size_t count = 0;
	for (size_t i = 0; usable != NULL && i < series->points.count; i++) {
		usable[count] = &series->points.items[i];
		scratch[count] = usable[count]->ms[metric];
		count += scratch[count] > 0;
	}
	struct trend trend = {0};
	bool ok = usable != NULL && trend_find(&trend, scratch, count, threshold);
	for (size_t i = 0; ok && i < trend.steps.count; i++) {
		struct step step = trend.steps.items[i];
		ok = add_finding(&series->steps, (struct finding){metric, step.change, usable[step.at - 1],
		                                                  .after = usable[step.at]});
	}
	if (ok && count > 1 && trend.creep != 0) {
		ok = add_finding(&series->creeps, (struct finding){metric, trend.creep, usable[0],
		                                                   .after = usable[count - 1]});
	}
	if (ok && count > 1 && trend.last_jump != 0) {
		ok = add_finding(&series->warnings,
		                 (struct finding){metric, trend.last_jump, usable[count - 2],
		                                  .after = usable[count - 1]});
	}
	array_finish(&trend.steps);
	free(usable);
	return ok;
}

static int by_start(const void *a, const void *b) {
	return strcmp(((const struct digest *)a)->started, ((const struct digest *)b)->started);
}

bool history_init(struct history *history, struct digest_list *runs, double threshold) {
	*history = (struct history){0};
	qsort(runs->items, runs->count, sizeof(*runs->items), by_start);
	double *scratch = calloc(runs->count + 1, sizeof(*scratch));
	bool ok = scratch != NULL;
	for (size_t i = 0; ok && i < runs->count; i++) {
		struct series *series =
		    series_for(history, &runs->items[i], variant_of(runs, &runs->items[i]));
		ok = series != NULL && array_append(&series->runs, &runs->items[i]);
	}
	for (size_t i = 0; ok && i < history->series.count; i++) {
		ok = set_broken_aside(&history->series.items[i]) &&
		     make_points(&history->series.items[i], scratch);
		for (int metric = METRIC_GPU; ok && metric < METRIC_COUNT; metric++) {
			ok = find_trends(&history->series.items[i], metric, threshold, scratch);
		}
	}
	free(scratch);
	return ok;
}

void history_finish(struct history *history) {
	for (size_t i = 0; i < history->series.count; i++) {
		struct series *series = &history->series.items[i];
		array_finish(&series->runs);
		array_finish(&series->points);
		array_finish(&series->broken);
		finish_findings(&series->steps);
		finish_findings(&series->creeps);
		finish_findings(&series->warnings);
		free(series->variant);
	}
	array_finish(&history->series);
}
