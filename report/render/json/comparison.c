#include <math.h>

#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/summary.h"
#include "util/text.h"

static json_t *each_run_to_json(const struct run_list *runs, enum metric metric) {
	json_t *list = json_array();
	for (size_t i = 0; i < runs->count; i++) {
		json_array_append_new(list, json_rounded(runs->items[i].metrics[metric].ms));
	}
	return list;
}

static json_t *selections_of_runs(const struct run_list *runs) {
	json_t *list = json_array();
	ARRAY_EACH (run, runs) {
		json_t *json = selection_to_json(&run->selection, run->counted_frames);
		json_object_set_new(json, "file", json_text(run->file));
		json_array_append_new(list, json);
	}
	return list;
}

static json_t *side_to_json(const struct run_list *runs) {
	const struct run *first = runs->items;
	const struct json_member members[] = {
	    {"runs", json_count(runs->count)},
	    {"source", json_text(first->source)},
	    {"gpu", json_text(first->gpu)},
	    {"driver", json_text(first->driver)},
	    {"tags", tags_to_json(&first->tags)},
	    {"driverFile", json_text(first->driver_file)},
	    {"driverBuildId", json_text(first->driver_build_id)},
	    {"machine", machine_to_json(first)},
	    {"selections", selections_of_runs(runs)},
	    {"gpuMs", each_run_to_json(runs, METRIC_GPU)},
	    {"medianMs", each_run_to_json(runs, METRIC_MEDIAN)},
	    {"p99Ms", each_run_to_json(runs, METRIC_P99)},
	    {"typicalMs", each_run_to_json(runs, METRIC_TYPICAL)},
	};
	return json_of_members(members, LENGTH(members));
}

/* Adds the figures to `row`, and returns that. */
static json_t *with_difference(json_t *row, struct difference d) {
	double scale = d.new > 0 ? d.base : NAN; /* what is gone has no interval */
	json_update(row, "{so so so so so so}", "baseMs", json_rounded(d.base), "newMs",
	            json_rounded(d.new), "changeMs", json_rounded(d.new - d.base), "change",
	            json_rounded((d.new - d.base) / d.base), "low", json_rounded(d.low / scale), "high",
	            json_rounded(d.high / scale));
	return row;
}

static json_t *work_to_json(enum work_kind work, struct work_change change) {
	return json_pack("{ss so so so}", "name", work_names[work], "base", json_rounded(change.base),
	                 "new", json_rounded(change.new), "change",
	                 json_rounded(change.new / change.base - 1));
}

static json_t *changes_to_json(const struct change_list *changes) {
	json_t *list = json_array();
	ARRAY_EACH (each, changes) {
		struct buffer text = {0};
		change_add_text(&text, each);
		json_append(list, "{so so so so}", "name", json_text(each->name), "before",
		            json_text(each->before), "after", json_text(each->after), "text",
		            json_take_text(&text));
	}
	return list;
}

static json_t *explanation_to_json(const struct culprit *culprit) {
	json_t *work = json_array();
	for (int i = 0; i < ITEM_WORK_COUNT; i++) {
		if (culprit->work[i].base + culprit->work[i].new > 0) {
			json_array_append_new(work, work_to_json(i, culprit->work[i]));
		}
	}
	struct buffer text = {0};
	diff_add_reason(&text, culprit);
	return json_pack("{so so so}", "work", work, "reason",
	                 json_text(culprit->reason != WORK_COUNT ? work_names[culprit->reason] : NULL),
	                 "explanation", json_take_text(&text));
}

static json_t *culprits_to_json(const struct culprit_list *culprits) {
	json_t *list = json_array();
	ARRAY_EACH (culprit, culprits) {
		json_t *row =
		    json_pack("{so so ss so so sb}", "name", json_text(culprit->item->name), "baseName",
		              json_text(culprit->base_name), "status", item_status_names[culprit->status],
		              "label", json_text(culprit->item->label), "function",
		              json_text(culprit->item->function), "significant", culprit->significant);
		json_object_set_new(row, "title", json_text(culprit->item->title));
		struct buffer remark = {0};
		diff_add_remark(&remark, culprit);
		json_object_set_new(row, "remark", json_take_text(&remark));
		json_object_update_new(row, explanation_to_json(culprit));
		json_array_append_new(list, with_difference(row, culprit->difference));
	}
	return list;
}

static json_t *culprit_to_json(const struct diff *diff) {
	enum key key;
	const struct culprit *culprit = diff_shown_culprit(diff, &key);
	struct buffer text = {0};
	diff_add_culprit(&text, diff);
	return culprit == NULL
	           ? json_null()
	           : json_pack("{ss so so so}", "by", ranking_name(key), "name",
	                       json_text(culprit->item->name), "text", json_take_text(&text), "source",
	                       json_text(diff_shown_source(diff)));
}

static json_t *likeness_to_json(const struct diff *diff) {
	const struct likeness *likeness = &diff->likeness;
	if (likeness->kind == UNLIKE_NOT) {
		return json_null();
	}
	json_t *json =
	    json_pack("{ss so so}", "kind", unlikeness_names[likeness->kind], "share",
	              json_rounded(likeness->share), "frame",
	              likeness->steps[1] != NULL ? json_count(likeness->steps[1]->frame) : json_null());
	for (int side = 0; side < 2; side++) {
		SCOPED struct buffer url = {0};
		diff_add_picture(&url, diff, side, true);
		json_object_set_new(json, side == 0 ? "basePicture" : "newPicture", json_text(url.items));
	}
	return json;
}

static json_t *stretch_to_json(const struct stretch *stretch) {
	const struct json_member members[] = {
	    {"name", json_string(metric_names[stretch->metric])},
	    {"first", json_count(stretch->first)},
	    {"last", json_count(stretch->last)},
	    {"change", json_rounded(stretch->change)},
	    {"low", json_rounded(stretch->low)},
	    {"high", json_rounded(stretch->high)},
	    {"otherFrames", json_rounded(stretch->rest)},
	    {"certain", json_boolean(stretch->is_certain)},
	};
	return json_of_members(members, LENGTH(members));
}

static json_t *owners_to_json(const struct diff *diff) {
	json_t *list = json_array();
	for (int i = 0; i < OWNER_COUNT && !isnan(diff->owners[i].base + diff->owners[i].new); i++) {
		json_array_append_new(
		    list,
		    with_difference(json_pack("{ss}", "name", i == OWNER_DRIVER ? "driver" : "program"),
		                    diff->owners[i]));
	}
	return list;
}

json_t *diff_to_json(const struct diff *diff) {
	json_t *metrics = json_array();
	for (size_t i = 0; i < diff->metric_count; i++) {
		const struct metric_change *change = &diff->metrics[i];
		json_t *row = json_pack("{ss ss ss}", "name", metric_names[change->metric], "title",
		                        metric_titles[change->metric], "verdict",
		                        verdict_table[change->verdict].name);
		json_array_append_new(metrics, with_difference(row, change->difference));
	}
	json_t *limits = json_array();
	for (size_t i = 0; i < diff->limit_count; i++) {
		const struct limit_check *limit = &diff->limits[i];
		json_append(limits, "{ss ss sf so sb}", "name", metric_names[limit->metric], "title",
		            metric_titles[limit->metric], "limitMs", limit->limit_ms, "newMs",
		            json_rounded(limit->new_ms), "kept", limit->kept);
	}
	json_t *culprits = json_object();
	for (int key = 0; key < RANKING_COUNT; key++) {
		if (COMPARED_KEYS & 1U << key) {
			json_object_set_new(culprits, ranking_name(key),
			                    culprits_to_json(&diff->culprits[key]));
		}
	}
	json_t *counts = json_array();
	for (size_t i = 0; i < diff->count_count; i++) {
		const struct count_change *change = &diff->counts[i];
		json_t *row = work_to_json(change->work, change->means);
		json_update(row, "{ss ss so}", "title", work_titles[change->work], "verdict",
		            verdict_table[change->verdict].name, "spread", json_rounded(change->spread));
		json_array_append_new(counts, row);
	}
	struct buffer size = {0};
	SCOPED struct buffer sentences = {0};
	diff_add_size(&size, diff, false);
	diff_add_sentences(&sentences, diff);
	const struct json_member members[] = {
	    {"verdict", json_string(verdict_table[diff->verdict].name)},
	    {"size", json_take_text(&size)},
	    {"evidence", json_string(evidence_names[diff->evidence])},
	    {"lockstep", json_boolean(diff->in_lockstep)},
	    {"culprit", culprit_to_json(diff)},
	    {"different", likeness_to_json(diff)},
	    {"stretch", diff->stretch.is_found ? stretch_to_json(&diff->stretch) : json_null()},
	    {"throttled", json_boolean(diff->throttled[1] != NULL)},
	    {"cpuOwners", owners_to_json(diff)},
	    {"repeat", json_text(diff->options.repeat)},
	    {"sentences", json_strings(&sentences)},
	    {"breakage", json_text(diff->breakage.count > 0 ? diff->breakage.items : NULL)},
	    {"runsNeeded", diff->runs_needed > 0 ? json_count(diff->runs_needed) : json_null()},
	    {"changes", changes_to_json(&diff->changes)},
	    {"work", counts},
	    {"gate", json_string(gate_names[diff->options.gate])},
	    {"threshold", json_real(diff->options.threshold)},
	    {"confidence", json_real(diff->method.confidence)},
	    {"base", side_to_json(diff->base)},
	    {"new", side_to_json(diff->new)},
	    {"metrics", metrics},
	    {"limits", limits},
	    {"culprits", culprits},
	    {"notes", json_strings(&diff->notes)},
	};
	return json_of_members(members, LENGTH(members));
}

static json_t *point_to_json(const struct point *point) {
	const char *started = point->first->started;
	json_t *json = json_pack(
	    "{ss# so so sI so}", "date", started, (int)strnlen(started, DATE_LENGTH), "tags",
	    tags_to_json(&point->first->tags), "driver", json_text(point->first->driver), "runs",
	    (json_int_t)point->pool.runs.count, "selections", selections_of_runs(&point->pool.runs));
	for (int figure = METRIC_GPU; figure < TREND_COUNT; figure++) {
		json_object_set_new(json, trend_name(figure), json_rounded(point->values[figure]));
	}
	struct buffer machine = {0};
	machine_add_text(&machine, point->first);
	json_update(json, "{so so so}", "file", json_text(point->first->file), "night",
	            json_text(point->first->night), "machine", json_take_text(&machine));
	return json;
}

static json_t *findings_to_json(const struct finding_list *findings) {
	json_t *list = json_array();
	ARRAY_EACH (finding, findings) {
		json_append(list, "{so so ss ss so so so}", "culprit", json_text(finding->culprit),
		            "changes", changes_to_json(&finding->changes), "name",
		            trend_name(finding->figure), "title", trend_title(finding->figure), "change",
		            json_rounded(finding->change), "before", point_to_json(finding->before),
		            "after", point_to_json(finding->after));
	}
	return list;
}

static json_t *left_out_to_json(const struct run_list *runs) {
	json_t *list = json_array();
	ARRAY_EACH (run, runs) {
		json_append(list, "{so so ss}", "file", json_text(run->file), "started",
		            json_text(run->started), "ending", or_empty(ending_names[run->ending.kind]));
	}
	return list;
}

json_t *history_to_json(const struct history *history) {
	json_t *list = json_array();
	ARRAY_EACH (series, &history->series) {
		json_t *points = json_array();
		for (size_t j = 0; j < series->points.count; j++) {
			json_array_append_new(points, point_to_json(&series->points.items[j]));
		}
		json_append(list, "{ss so so so so ss# ss ss so so so}", "title", series->title,
		            "throttledRuns", left_out_to_json(&series->throttled), "variant",
		            json_text(series->variant), "warnings", findings_to_json(&series->warnings),
		            "brokenRuns", left_out_to_json(&series->broken), "gpu", series->gpu,
		            series->gpu_length, "timing", series->timing, "detail", series->detail,
		            "points", points, "steps", findings_to_json(&series->steps), "creeps",
		            findings_to_json(&series->creeps));
	}
	return json_pack("{so}", "series", list);
}
