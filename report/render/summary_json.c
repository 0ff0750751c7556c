#include "report/json/value.h"
#include "report/render/hitch_text.h"
#include "report/render/summary.h"

static json_t *count(uint64_t value) {
	return json_integer((json_int_t)(value & INT64_MAX));
}

static json_t *ratio(double part, double whole) {
	return json_rounded(whole > 0 ? part / whole : 0);
}

static json_t *distribution_to_json(const struct distribution *times) {
	return json_pack("{so so so so so}", "meanMs", json_rounded(times->mean), "medianMs",
	                 json_rounded(times->median), "p95Ms", json_rounded(times->p95), "p99Ms",
	                 json_rounded(times->p99), "maxMs", json_rounded(times->max));
}

static json_t *categories_to_json(const struct summary *summary) {
	json_t *categories = json_object();
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		json_t *times = distribution_to_json(&summary->categories[category]);
		json_object_set_new(times, "share",
		                    ratio(summary->categories[category].mean, summary->gpu_time.mean));
		json_object_set_new(times, "calls", count(summary->category_calls[category]));
		json_object_set_new(categories, category_names[category], times);
	}
	return categories;
}

static json_t *frame_time_to_json(const struct summary *summary) {
	const struct distribution *times = &summary->frame_time;
	if (times->count == 0) {
		return json_null();
	}
	json_t *bins = json_array();
	for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
		json_array_append_new(bins, json_pack("{so so}", "fromMs",
		                                      json_rounded(summary->histogram.first_ms +
		                                                   bin * summary->histogram.step_ms),
		                                      "frames", count(summary->histogram.counts[bin])));
	}
	json_t *result = distribution_to_json(times);
	json_object_set_new(result, "frames", count(times->count));
	json_object_set_new(result, "fps", ratio(1000, times->mean));
	json_object_set_new(result, "onePercentLowFps", ratio(1000, times->worst_mean));
	json_object_set_new(result, "meanSwapMs", json_rounded(summary->swap_time.mean));
	json_object_set_new(result, "histogram", bins);
	return result;
}

static json_t *counts_to_json(const char *const *names, const uint64_t *counts, int length) {
	json_t *object = json_object();
	for (int i = 0; i < length; i++) {
		json_object_set_new(object, names[i], count(counts[i]));
	}
	return object;
}

static json_t *verdict_to_json(const struct summary *summary) {
	double shares[BOUND_COUNT];
	enum bound verdict = pacing_verdict(&summary->pacing, shares);
	if (verdict == BOUND_COUNT) {
		return json_null();
	}
	return json_pack("{ss s{so so so}}", "bound", bound_names[verdict], "shares", "cpu",
	                 json_rounded(shares[BOUND_CPU]), "gpu", json_rounded(shares[BOUND_GPU]),
	                 "vsync", json_rounded(shares[BOUND_VSYNC]));
}

static json_t *hitches_to_json(const struct view *view) {
	const struct pacing *pacing = &view->summary->pacing;
	json_t *list = json_array();
	struct buffer text = {0};
	for (size_t i = 0; i < pacing->hitches.count && i < view->top; i++) {
		const struct hitch *hitch = &pacing->hitches.items[i];
		buffer_clear(&text);
		hitch_explain(&text, hitch);
		json_array_append_new(
		    list, json_pack("{so so so ss so so so}", "frame", count(hitch->row->number), "frameMs",
		                    json_rounded(to_ms(hitch->row->frame_ns)), "usualMs",
		                    json_rounded(to_ms(hitch->usual_ns)), "cause", hitch->cause, "call",
		                    json_text(hitch->call), "causeMs", json_rounded(to_ms(hitch->cause_ns)),
		                    "explanation", json_text(buffer_text(&text))));
	}
	array_finish(&text);
	return list;
}

static json_t *stalls_to_json(const struct summary *summary) {
	json_t *list = json_array();
	for (size_t i = 0; i < summary->stalls.count; i++) {
		const struct stall_total *stall = &summary->stalls.items[i];
		json_array_append_new(list, json_pack("{so ss so so so}", "name", json_text(stall->name),
		                                      "kind", stall_kind_names[stall->kind], "calls",
		                                      json_integer((json_int_t)stall->calls), "totalMs",
		                                      json_rounded(stall->ns / 1e6), "longestMs",
		                                      json_rounded(to_ms(stall->longest_ns))));
	}
	return list;
}

static json_t *memory_to_json(const struct summary *summary) {
	const struct memory *peak = &summary->peak_memory;
	if (summary->memory.count == 0) {
		return json_null();
	}
	return json_pack("{so so so}", "peakGpuBytes", count(peak->gpu_bytes), "peakResidentBytes",
	                 count(peak->resident_bytes), "peakVirtualBytes", count(peak->virtual_bytes));
}

json_t *ranking_to_json(const struct view *view, enum key key) {
	const struct ranking *ranking = &view->summary->rankings[key];
	double frames = view_ranked_frames(view);
	json_t *list = json_array();
	for (size_t i = 0; i < ranking->items.count && i < view->top; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		struct symbol symbol = view_symbol(view, key, item);
		double mean_ms = item->ns / 1e6 / frames;
		json_array_append_new(
		    list, json_pack("{so so ss so so so so so so so so so}", "name", json_text(item->name),
		                    "label", json_text(item->label), "category",
		                    category_names[item->category], "meanMs", json_rounded(mean_ms),
		                    "share", ratio(mean_ms, view->summary->gpu_time.mean), "callsPerFrame",
		                    ratio(item->calls, frames), "estimatedShare",
		                    ratio(item->estimated_ns, item->ns), "samples", count(item->samples),
		                    "site", json_text(item->site), "function", json_text(symbol.function),
		                    "file", json_text(symbol.file), "line",
		                    symbol.file != NULL ? json_integer(symbol.line) : json_null()));
	}
	return list;
}

json_t *summary_to_json(const struct view *view) {
	const struct summary *summary = view->summary;
	struct reader_status status = reader_status(view->reader);
	json_t *run = reader_run(view->reader);
	const struct {
		const char *key;
		json_t *value;
	} members[] = {
	    {"file", json_text(view->file)},
	    {"source", json_text(summary->source)},
	    {"gpu", json_text(summary->gpu)},
	    {"driver", json_text(summary->driver)},
	    {"run", run != NULL ? json_incref(run) : json_null()},
	    {"complete", json_boolean(!status.torn && !status.unclean)},
	    {"frames", count(summary->rows.count)},
	    {"timedFrames", count(summary->rows.count - summary->timing_frames[TIMING_NONE])},
	    {"backgroundFrames", count(summary->background_frames)},
	    {"skippedFrames", count(summary->skipped)},
	    {"lostFrames", count(summary->lost_frames)},
	    {"contexts", count(summary->contexts)},
	    {"events", count(summary->events)},
	    {"calls", count(summary->calls)},
	    {"dropped", count(summary->dropped)},
	    {"timing", json_string(timing_names[summary_timing(summary)])},
	    {"detailFrames", counts_to_json(detail_names, summary->detail_frames, DETAIL_COUNT)},
	    {"overheadShare", ratio(summary->overhead_ns, summary->frame_ns)},
	    {"verdict", verdict_to_json(summary)},
	    {"frameTime", frame_time_to_json(summary)},
	    {"gpuTime", distribution_to_json(&summary->gpu_time)},
	    {"categories", categories_to_json(summary)},
	    {"by", json_string(key_names[view->by])},
	    {"items", ranking_to_json(view, view->by)},
	    {"hitchCount", count(summary->pacing.hitches.count)},
	    {"hitches", hitches_to_json(view)},
	    {"stalls", stalls_to_json(summary)},
	    {"memory", memory_to_json(summary)},
	};
	json_t *result = json_object();
	for (size_t i = 0; i < LENGTH(members); i++) {
		json_object_set_new(result, members[i].key, members[i].value);
	}
	return result;
}
