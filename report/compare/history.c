#include "report/compare/history.h"

#include "report/compare/diff.h"
#include "report/compare/trend.h"
#include "util/message.h"
#include "util/text.h"

#define MOST_VARIANTS 64
#define NIGHT_NS (NS_PER_S * 3600 * 4)

static const char *title_of(const struct run *run) {
	const char *title = or_empty(tag_find(&run->tags, "title"));
	return title[0] != '\0' ? title : or_empty(run->source);
}

/* A commit's tag moves on for good. One that keeps coming back to its values names a variant. */
static bool keeps_returning(const struct run_list *runs, const char *title, const char *key) {
	const char *seen[MOST_VARIANTS];
	const char *last = NULL;
	size_t count = 0;
	size_t returns = 0;
	ARRAY_EACH (run, runs) {
		const char *value = or_empty(tag_find(&run->tags, key));
		if (!text_is_same(title_of(run), title) || (last != NULL && text_is_same(value, last))) {
			continue;
		}
		size_t i = 0;
		while (i < count && !text_is_same(seen[i], value)) {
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

/* `known` has the answers so far, by title and key. */
static bool names_a_variant(const struct run_list *runs, const char *title, const char *key,
                            json_t *known) {
	if (json_object_get(known, title) == NULL) {
		json_object_set_new(known, title, json_object());
	}
	json_t *keys = json_object_get(known, title);
	if (json_object_get(keys, key) == NULL) {
		json_object_set_new(keys, key, json_boolean(keeps_returning(runs, title, key)));
	}
	return json_is_true(json_object_get(keys, key));
}

static char *variant_of(const struct run_list *runs, const struct run *run, json_t *known) {
	struct buffer text = {0};
	ARRAY_EACH (tag, &run->tags) {
		if (names_a_variant(runs, title_of(run), tag->key, known)) {
			buffer_printf(&text, "%s%s=%s", text.count > 0 ? ", " : "", tag->key, tag->value);
		}
	}
	if (run->fixed_step != NULL) {
		buffer_printf(&text, "%s%s", text.count > 0 ? ", " : "", run->fixed_step);
	}
	buffer_text(&text);
	return text.items;
}

/* One program can be many titles, which a tag tells apart. Figures taken in another way are not
 * comparable, so they make a series of their own. */
static struct series *series_for(struct history *history, const struct run *run, char *variant) {
	ARRAY_EACH (series, &history->series) {
		if (text_is_same(series->title, title_of(run)) && text_is_same(series->variant, variant) &&
		    !runs_differ(series->runs.items, run, MACHINE_TRAITS, NULL)) {
			free(variant);
			return series;
		}
	}
	array_add(&history->series,
	          ((struct series){title_of(run), or_empty(run->gpu), or_empty(run->timing),
	                           or_empty(run->detail), gpu_name_length(or_empty(run->gpu)),
	                           .variant = variant}));
	return &history->series.items[history->series.count - 1];
}

static bool share_a_point(const struct run *a, const struct run *b) {
	if (a->night != NULL || b->night != NULL) {
		return text_is_same(a->night, b->night);
	}
	bool same = (strncmp(a->started, b->started, DATE_LENGTH) == 0 ||
	             started_ns(b->started) - started_ns(a->started) < NIGHT_NS) &&
	            text_is_same(a->driver, b->driver) && a->tags.count == b->tags.count;
	for (size_t i = 0; same && i < a->tags.count; i++) {
		const char *value = tag_find(&b->tags, a->tags.items[i].key);
		same = value != NULL && text_is_same(value, a->tags.items[i].value);
	}
	return same;
}

static void make_points(struct series *series) {
	const struct run *runs = series->runs.items;
	double usual_share = runs_throttled_share(&series->runs);
	for (size_t first = 0, end = 0; first < series->runs.count; first = end) {
		SCOPED struct run_list night = {0};
		struct point point = {.first = &runs[first]};
		SCOPED struct buffer notes = {0};
		for (; end < series->runs.count && share_a_point(&runs[first], &runs[end]); end++) {
			struct run_list *list = run_is_broken(&runs[end], &series->runs)    ? &series->broken
			                        : run_is_throttled(&runs[end], usual_share) ? &series->throttled
			                                                                    : &night;
			array_add(list, runs[end]);
		}
		pool_init(&point.pool, &night, &night);
		BUFFER_EACH_STRING (fault, &point.pool.faults) {
			say("%s, and is left out", fault);
		}
		pool_drop_outlier(&point.pool, &notes);
		if (notes.count > 0) {
			say("%s", notes.items);
		}
		for (int figure = 0; figure < TREND_COUNT; figure++) {
			point.values[figure] = figure < TREND_CALLS
			                           ? runs_mean(&point.pool.runs, figure)
			                           : runs_mean_work(&point.pool.runs, figure - TREND_CALLS);
		}
		if (point.pool.runs.count > 0) {
			array_add(&series->points, point);
		} else {
			pool_finish(&point.pool);
		}
	}
}

static void add_finding(struct finding_list *list, struct trend_finding finding) {
	circumstances_compare(&finding.changes, &finding.before->pool.runs, finding.after->first);
	array_add(list, finding);
}

static void finish_findings(struct finding_list *list) {
	for (size_t i = 0; i < list->count; i++) {
		array_finish(&list->items[i].changes);
		free(list->items[i].culprit);
	}
	array_finish(list);
}

static bool diff_agrees(const struct point *before, const struct point *after, int figure,
                        double threshold) {
	SCOPED_BY(diff_finish) struct diff diff;
	diff_init(&diff, &(struct sides){before->pool.runs, .new = after->pool.runs},
	          &(struct diff_options){.threshold = threshold});
	const struct metric_change *change = figure < TREND_CALLS ? diff_metric(&diff, figure) : NULL;
	return diff.verdict == VERDICT_REGRESSION &&
	       (change != NULL ? change->verdict == VERDICT_REGRESSION
	                       : diff.evidence == EVIDENCE_COUNTS);
}

static void find_trends(struct series *series, int figure, double threshold) {
	SCOPED double *scratch = xcalloc(series->points.count, sizeof(*scratch));
	SCOPED const struct point **usable = xcalloc(series->points.count, sizeof(*usable));
	size_t count = 0;
	for (size_t i = 0; i < series->points.count; i++) {
		usable[count] = &series->points.items[i];
		scratch[count] = usable[count]->values[figure];
		count += scratch[count] > 0;
	}
	struct trend trend = {0};
	trend_find(&trend, scratch, count, threshold);
	ARRAY_EACH (step, &trend.steps) {
		add_finding(&series->steps,
		            (struct trend_finding){figure, step->change, usable[step->at - 1],
		                                   .after = usable[step->at]});
	}
	if (count > 1 && trend.creep != 0) {
		add_finding(&series->creeps, (struct trend_finding){figure, trend.creep, usable[0],
		                                                    .after = usable[count - 1]});
	}
	if (count > 1 && trend.ends_high &&
	    diff_agrees(usable[count - 2], usable[count - 1], figure, threshold)) {
		add_finding(&series->warnings,
		            (struct trend_finding){figure, scratch[count - 1] / scratch[count - 2] - 1,
		                                   usable[count - 2], .after = usable[count - 1]});
	}
	array_finish(&trend.steps);
}

static int by_start(const void *a, const void *b) {
	return strcmp(((const struct run *)a)->started, ((const struct run *)b)->started);
}

void history_init(struct history *history, struct run_list *runs, double threshold) {
	*history = (struct history){0};
	json_auto_t *known = json_object();
	array_sort(runs, by_start);
	ARRAY_EACH (run, runs) {
		struct series *series = series_for(history, run, variant_of(runs, run, known));
		array_add(&series->runs, *run);
	}
	ARRAY_EACH (series, &history->series) {
		make_points(series);
		for (int figure = METRIC_GPU; figure < TREND_COUNT; figure++) {
			find_trends(series, figure, threshold);
		}
	}
}

void history_finish(struct history *history) {
	ARRAY_EACH (series, &history->series) {
		ARRAY_EACH (point, &series->points) {
			pool_finish(&point->pool);
		}
		array_finish(&series->runs);
		array_finish(&series->points);
		array_finish(&series->broken);
		array_finish(&series->throttled);
		finish_findings(&series->steps);
		finish_findings(&series->creeps);
		finish_findings(&series->warnings);
		free(series->variant);
	}
	array_finish(&history->series);
}
