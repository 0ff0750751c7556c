#include "cli/files/past.h"

#include <inttypes.h>
#include <unistd.h>

#include "cli/files/nights.h"
#include "cli/files/output.h"
#include "cli/files/sides.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "util/hash.h"
#include "util/message.h"
#include "util/path.h"
#include "util/text.h"

/* The cache lives with the reports, or if that is not allowed, with the user. */
static void add_cache_path(struct buffer *out, const char *folder) {
	const char *caches = getenv("XDG_CACHE_HOME");
	SCOPED char *real = realpath(folder, NULL);
	if (access(folder, W_OK) == 0 || real == NULL || (caches == NULL && getenv("HOME") == NULL)) {
		buffer_printf(out, "%s/.glprof-history", folder);
	} else {
		buffer_printf(out, "%s%s/glprof/history-%" PRIx64, caches != NULL ? caches : getenv("HOME"),
		              caches != NULL ? "" : "/.cache", (uint64_t)XXH3_64bits(real, strlen(real)));
	}
}

/* Another version of glprof, or a file that has changed in any way, misses the cache. */
static void add_cache_key(struct buffer *out, const char *folder, const char *path) {
	struct stat status = {0};
	stat(path, &status);
	const char *inner = path + strlen(folder) + (path[strlen(folder)] == '/');
	buffer_printf(out, "%s %" PRIx64 " %lld %lld.%ld", GLPROF_VERSION,
	              (uint64_t)XXH3_64bits(inner, strlen(inner)), (long long)status.st_size,
	              (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void load_reports(struct run_list *runs, const char *folder, const struct path_list *paths) {
	SCOPED struct buffer cache_path = {0};
	add_cache_path(&cache_path, folder);
	json_auto_t *old_cache = json_load_file(buffer_text(&cache_path), 0, NULL);
	json_auto_t *cache = json_object();
	SCOPED struct buffer key = {0};
	for (size_t i = 0; i < paths->count; i++) {
		buffer_clear(&key);
		add_cache_key(&key, folder, paths->items[i]);
		struct run run;
		json_t *cached = json_object_get(old_cache, buffer_text(&key));
		bool usable = run_from_json(&run, cached);
		cached = usable ? cached : NULL;
		run.file = run_keep(&run, paths->items[i]);
		if (!usable) {
			run_finish(&run);
			usable = !report_is_being_written(paths->items[i]) &&
			         run_load(&run, paths->items[i], &(struct load_request){0}, NULL);
		}
		if (usable) {
			json_object_set_new(cache, buffer_text(&key),
			                    cached != NULL ? json_incref(cached) : run_to_json(&run));
		}
		if (!usable || or_empty(run.started)[0] == '\0') {
			say("skipping %s%s", paths->items[i],
			    usable ? ", which does not say when it was recorded"
			    : report_is_being_written(paths->items[i]) ? ", whose program is still running"
			                                               : "");
			run_finish(&run);
		} else if (run.role.explains) {
			run_finish(&run);
		} else {
			array_add(runs, run);
		}
	}
	struct output output;
	if (!json_equal(cache, old_cache) &&
	    output_open(&output, buffer_text(&cache_path), KIND_OWN, NULL, 0)) {
		output_close(&output, json_dumpf(cache, output.file, JSON_COMPACT) == 0);
	}
}

static bool list_reports(struct path_list *reports, const struct point *point) {
	bool exist = true;
	ARRAY_EACH (run, &point->pool.runs) {
		array_add(reports, xstrdup(run->file));
		exist &= path_is_file(run->file);
	}
	return exist;
}

/* From the reports on both sides of it, for as long as they are kept. */
static char *find_culprit(const struct trend_finding *finding, double threshold) {
	struct path_list reports[2] = {0};
	SCOPED_BY(sides_finish) struct sides sides = {0};
	struct buffer text = {0};
	bool is_slower = finding->change > 0;
	if (list_reports(&reports[!is_slower], finding->before) &&
	    list_reports(&reports[is_slower], finding->after) && sides_load_lists(&sides, reports)) {
		SCOPED_BY(diff_finish) struct diff diff;
		diff_init(&diff, &sides, &(struct diff_options){.threshold = threshold});
		const struct culprit *culprit =
		    diff.verdict != VERDICT_IMPROVEMENT ? diff_culprit(&diff, NULL) : NULL;
		if (culprit != NULL) {
			struct difference d = culprit->difference;
			culprit_add_title(&text, culprit);
			buffer_printf(&text, ", from %.3f to %.3f ms a frame", is_slower ? d.base : d.new,
			              is_slower ? d.new : d.base);
		}
	}
	path_list_finish(&reports[0]);
	path_list_finish(&reports[1]);
	return text.items;
}

static const json_t *night_of(const struct past *past, const struct point *point) {
	size_t i;
	const json_t *night;
	json_array_foreach (past->nights, i, night) {
		if (point->first->night != NULL &&
		    text_is_same(text_at(night, "started"), point->first->night)) {
			return night;
		}
	}
	return NULL;
}

/* A night has its own, from better evidence. But after one that failed, that may be the old one. */
static char *recorded_culprit(const struct past *past, const struct trend_finding *finding) {
	const json_t *night = night_of(past, finding->after);
	bool is_new = number_at(night_of(past, finding->before), "status") == 0;
	bool is_slower =
	    text_is_same(text_at(night, "verdict"), verdict_table[VERDICT_REGRESSION].name);
	return is_new && is_slower == (finding->change > 0) && text_at(night, "culprit")[0] != '\0'
	           ? xstrdup(text_at(night, "culprit"))
	           : NULL;
}

static void name_culprits(const struct past *past, struct finding_list *findings,
                          double threshold) {
	ARRAY_EACH (finding, findings) {
		const struct trend_finding *twin = findings->items;
		while (twin->before != finding->before || twin->after != finding->after) {
			twin++;
		}
		finding->culprit = twin < finding ? (twin->culprit != NULL ? xstrdup(twin->culprit) : NULL)
		                                  : recorded_culprit(past, finding) ?: find_culprit(finding, threshold);
	}
}

void past_init(struct past *past, const char *folder, double threshold) {
	SCOPED_BY(path_list_finish) struct path_list nights = {0};
	*past = (struct past){folder};
	folder_walk(&past->reports, &nights, folder);
	if (past->reports.count > 0) {
		load_reports(&past->runs, folder, &past->reports);
	}
	past->nights = nights_read(&nights);
	for (size_t i = 0; i < json_array_size(past->nights); i++) {
		night_add_runs(&past->runs, json_array_get(past->nights, i));
	}
	runs_drop_copies(&past->runs);
	history_init(&past->history, &past->runs, threshold);
	ARRAY_EACH (series, &past->history.series) {
		name_culprits(past, &series->steps, threshold);
		name_culprits(past, &series->creeps, threshold);
		name_culprits(past, &series->warnings, threshold);
	}
}

void past_finish(struct past *past) {
	history_finish(&past->history);
	run_list_finish(&past->runs);
	path_list_finish(&past->reports);
	json_decref(past->nights);
}

json_t *past_to_json(const struct past *past) {
	json_t *json = history_to_json(&past->history);
	json_t *nights = json_array();
	for (size_t i = 0; i < json_array_size(past->nights); i++) {
		json_array_append_new(nights, night_to_show(json_array_get(past->nights, i), past->folder));
	}
	json_object_set_new(json, "nights", nights);
	return json;
}
