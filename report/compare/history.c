#include "report/compare/history.h"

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
static bool names_a_variant(const struct run_list *runs, const char *title, const char *key) {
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

static char *variant_of(const struct run_list *runs, const struct run *run) {
	struct buffer text = {0};
	ARRAY_EACH (tag, &run->tags) {
		if (names_a_variant(runs, title_of(run), tag->key)) {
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
	for (size_t first = 0, end = 0; first < series->runs.count; first = end) {
		SCOPED struct run_list night = {0};
		struct point point = {.first = &runs[first]};
		SCOPED struct buffer notes = {0};
		for (; end < series->runs.count && share_a_point(&runs[first], &runs[end]); end++) {
			struct run_list *list =
			    run_is_broken(&runs[end], &series->runs) ? &series->broken : &night;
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
		for (int metric = 0; metric < METRIC_COUNT; metric++) {
			point.ms[metric] = runs_mean(&point.pool.runs, metric);
		}
		if (point.pool.runs.count > 0) {
			array_add(&series->points, point);
		} else {
			pool_finish(&point.pool);
		}
	}
}

static void add_finding(struct finding_list *list, struct trend_finding finding) {
	circumstances_compare(&finding.changes, finding.before->first, finding.after->first);
	array_add(list, finding);
}

static void finish_findings(struct finding_list *list) {
	for (size_t i = 0; i < list->count; i++) {
		array_finish(&list->items[i].changes);
	}
	array_finish(list);
}

static void find_trends(struct series *series, enum metric metric, double threshold) {
	SCOPED double *scratch = xcalloc(series->points.count, sizeof(*scratch));
	SCOPED const struct point **usable = xcalloc(series->points.count, sizeof(*usable));
	size_t count = 0;
	for (size_t i = 0; i < series->points.count; i++) {
		usable[count] = &series->points.items[i];
		scratch[count] = usable[count]->ms[metric];
		count += scratch[count] > 0;
	}
	struct trend trend = {0};
	trend_find(&trend, scratch, count, threshold);
	ARRAY_EACH (step, &trend.steps) {
		add_finding(&series->steps,
		            (struct trend_finding){metric, step->change, usable[step->at - 1],
		                                   .after = usable[step->at]});
	}
	if (count > 1 && trend.creep != 0) {
		add_finding(&series->creeps, (struct trend_finding){metric, trend.creep, usable[0],
		                                                    .after = usable[count - 1]});
	}
	if (count > 1 && trend.last_jump != 0) {
		add_finding(&series->warnings,
		            (struct trend_finding){metric, trend.last_jump, usable[count - 2],
		                                   .after = usable[count - 1]});
	}
	array_finish(&trend.steps);
}

static int by_start(const void *a, const void *b) {
	return strcmp(((const struct run *)a)->started, ((const struct run *)b)->started);
}

void history_init(struct history *history, struct run_list *runs, double threshold) {
	*history = (struct history){0};
	array_sort(runs, by_start);
	ARRAY_EACH (run, runs) {
		struct series *series = series_for(history, run, variant_of(runs, run));
		array_add(&series->runs, *run);
	}
	ARRAY_EACH (series, &history->series) {
		make_points(series);
		for (int metric = METRIC_GPU; metric < METRIC_COUNT; metric++) {
			find_trends(series, metric, threshold);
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
		finish_findings(&series->steps);
		finish_findings(&series->creeps);
		finish_findings(&series->warnings);
		free(series->variant);
	}
	array_finish(&history->series);
}
