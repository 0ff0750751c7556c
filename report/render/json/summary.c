#include "report/render/summary.h"
#include "report/analyze/names.h"
#include "report/finding/finding.h"
#include "report/finding/hitch_text.h"
#include "report/format/json/value.h"
#include "util/number.h"

static json_t *distribution_to_json(const struct distribution *times) {
	return json_pack("{so so so so so}", "meanMs", json_rounded(times->mean), "medianMs",
	                 json_rounded(times->median), "p95Ms", json_rounded(times->p95), "p99Ms",
	                 json_rounded(times->p99), "maxMs", json_rounded(times->max));
}

static json_t *categories_to_json(const struct view *view) {
	const struct summary *summary = view->summary;
	json_t *categories = json_object();
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		json_t *times = distribution_to_json(&summary->categories[category]);
		json_object_set_new(times, "share",
		                    json_ratio(summary->categories[category].mean, summary->gpu_time.mean));
		json_object_set_new(times, "calls", json_count(view_whole(view)->category_calls[category]));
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
		json_append(bins, "{so so}", "fromMs",
		            json_rounded(summary->histogram.first_ms + bin * summary->histogram.step_ms),
		            "frames", json_count(summary->histogram.counts[bin]));
	}
	json_t *result = distribution_to_json(times);
	json_object_set_new(result, "frames", json_count(times->count));
	json_object_set_new(result, "fps", json_ratio(1000, times->mean));
	json_object_set_new(result, "onePercentLowFps", json_ratio(1000, times->worst_mean));
	json_object_set_new(result, "meanSwapMs", json_rounded(summary->swap_time.mean));
	json_object_set_new(result, "histogram", bins);
	return result;
}

static json_t *counts_to_json(const char *const *names, const uint64_t *counts, int length) {
	json_t *object = json_object();
	for (int i = 0; i < length; i++) {
		json_object_set_new(object, names[i], json_count(counts[i]));
	}
	return object;
}

static json_t *verdict_to_json(const struct summary *summary) {
	struct bound_verdict verdict = bound_of_run(summary->pacing.bound_frames);
	if (verdict.bound == BOUND_COUNT) {
		return json_null();
	}
	struct buffer text = {0};
	json_t *shares = json_object();
	for (int bound = 0; bound < BOUND_COUNT; bound++) {
		json_object_set_new(shares, bound_names[bound], json_rounded(verdict.shares[bound]));
	}
	finding_add_verdict(&text, summary);
	return json_pack("{ss so so}", "bound", bound_names[verdict.bound], "shares", shares, "text",
	                 json_take_text(&text));
}

json_t *selection_to_json(const struct selection *selection, uint64_t frames) {
	return json_pack("{so so so ss}", "first", json_count(selection->first), "last",
	                 json_count(selection->last), "frames", json_count(frames), "basis",
	                 basis_names[selection->basis]);
}

static json_t *marks_to_json(const struct summary *summary) {
	json_t *list = json_array();
	ARRAY_EACH (mark, &summary->marks) {
		SCOPED char *names = xstrdup(mark->names);
		for (char *rest = names, *name; (name = strsep(&rest, " ")) != NULL;) {
			json_append(list, "{so so so}", "name", json_text(name), "frame",
			            json_count(mark->frame), "seconds",
			            json_rounded((double)mark->at_ns / 1e9));
		}
	}
	return list;
}

static json_t *known_to_json(int64_t number) {
	return number != NOT_KNOWN ? json_integer(number) : json_null();
}

static json_t *gpu_time_to_json(const struct view *view) {
	const struct busy_time *busy = &view->summary->busy;
	json_t *times = distribution_to_json(&view->summary->gpu_time);
	json_object_set_new(times, "lowMs",
	                    json_ratio(busy->low_ns / 1e6, summary_ranked_frames(view->summary)));
	json_object_set_new(times, "highMs",
	                    json_ratio(busy->high_ns / 1e6, summary_ranked_frames(view->summary)));
	json_object_set_new(times, "atMost", json_boolean(busy->at_most));
	return times;
}

static json_t *parts_to_json(const struct hitch *hitch) {
	json_t *list = json_array();
	for (int i = 0; i < CAUSE_COUNT && hitch->parts[i].ns > 0; i++) {
		const struct hitch_part *part = &hitch->parts[i];
		json_append(list, "{ss so so}", "cause", hitch_cause_name(part->cause), "call",
		            json_text(part->call), "ms", json_rounded(to_ms(part->ns)));
	}
	return list;
}

json_t *hitch_to_json(const struct hitch *hitch) {
	const struct call_node *blamed = hitch->blame.function;
	struct buffer text = {0};
	hitch_explain(&text, hitch);
	const struct json_member members[] = {
	    {"frame", json_count(hitch->row->number)},
	    {"frameMs", json_rounded(to_ms(hitch->row->frame_ns))},
	    {"usualMs", json_rounded(to_ms(hitch->usual_ns))},
	    {"cause", json_string(hitch_cause_name(hitch->parts[0].cause))},
	    {"call", json_text(hitch->parts[0].call)},
	    {"causeMs", json_rounded(to_ms(hitch->parts[0].ns))},
	    {"parts", parts_to_json(hitch)},
	    {"explanation", json_take_text(&text)},
	    {"program", json_text(hitch->row->compiled)},
	    {"label", json_text(hitch->row->compiled_label)},
	    {"function", json_text(blamed != NULL ? blamed->function : NULL)},
	    {"module", json_text(blamed != NULL ? blamed->module : NULL)},
	    {"library", json_text(hitch->blame.library)},
	};
	return json_of_members(members, LENGTH(members));
}

static json_t *hitches_to_json(const struct view *view) {
	const struct pacing *pacing = &view->summary->pacing;
	json_t *list = json_array();
	for (size_t i = 0; i < pacing->hitches.count && i < view->top; i++) {
		json_array_append_new(list, hitch_to_json(&pacing->hitches.items[i]));
	}
	return list;
}

static json_t *phases_to_json(const struct selection *selection) {
	json_t *list = json_array();
	ARRAY_EACH (phase, &selection->phases) {
		json_append(list, "{ss so so so so so}", "kind", phase_kind_names[phase->kind], "first",
		            json_count(phase->first), "last", json_count(phase->last), "frames",
		            json_count(phase->frames), "seconds", json_rounded(phase->ns / 1e9),
		            "hitchCount", json_count(phase->hitches));
	}
	return list;
}

static json_t *stalls_to_json(const struct summary *summary) {
	json_t *list = json_array();
	ARRAY_EACH (stall, &summary->stalls) {
		json_append(list, "{so ss so so so}", "name", json_text(stall->name), "kind",
		            stall_kind_names[stall->kind], "calls", json_integer((json_int_t)stall->calls),
		            "totalMs", json_rounded(stall->ns / 1e6), "longestMs",
		            json_rounded(to_ms(stall->longest_ns)));
	}
	return list;
}

static json_t *caveats_to_json(const struct summary *summary) {
	json_t *list = json_array();
	for (int i = 0; i < CAVEAT_COUNT; i++) {
		if (summary->caveats & 1U << i) {
			json_append(list, "{ss ss}", "name", caveat_names[i], "text", caveat_texts[i]);
		}
	}
	return list;
}

static json_t *memory_to_json(const struct summary *summary) {
	const struct memory *peak = &summary->peak_memory;
	if (summary->memory.count == 0) {
		return json_null();
	}
	return json_pack("{so so so}", "peakGpuBytes", json_count(peak->gpu_bytes), "peakResidentBytes",
	                 json_count(peak->resident_bytes), "peakVirtualBytes",
	                 json_count(peak->virtual_bytes));
}

static json_t *thread_to_json(const struct thread_time *thread) {
	double ns_a_ms = 1e6 * thread->frames;
	return thread->frames == 0
	           ? json_null()
	           : json_pack("{so so so so so so}", "runningMs",
	                       json_ratio(thread->running_ns, ns_a_ms), "kernelMs",
	                       json_ratio(thread->kernel_ns, ns_a_ms), "asleepMs",
	                       json_ratio(thread->asleep_ns, ns_a_ms), "waitingMs",
	                       json_ratio(thread->waiting_ns, ns_a_ms), "pageFaults",
	                       json_ratio(thread->page_faults, thread->frames), "diskBytes",
	                       json_ratio(thread->disk_bytes, thread->frames));
}

static json_t *shares_to_json(const struct share_list *shares, double all_ms) {
	json_t *list = json_array();
	ARRAY_EACH (share, shares) {
		json_append(list, "{so ss so so so so}", "name", json_text(share->name), "kind",
		            node_kind_names[share->kind], "meanMs", json_rounded(share->ms), "lowMs",
		            json_rounded(most(share->ms - share->margin_ms, 0)), "highMs",
		            json_rounded(share->ms + share->margin_ms), "share",
		            json_ratio(share->ms, all_ms));
	}
	return list;
}

static json_t *cpu_to_json(const struct cpu_shares *shares) {
	return shares->samples == 0
	           ? json_null()
	           : json_pack("{so so so so so}", "samples", json_count(shares->samples), "meanMs",
	                       json_rounded(shares->ms), "notUnwoundShare",
	                       json_ratio(shares->not_unwound_ms, shares->ms), "owners",
	                       shares_to_json(&shares->owners, shares->ms), "entryPoints",
	                       shares_to_json(&shares->entry_points, shares->ms));
}

static json_t *figures_to_json(const struct view *view) {
	const struct summary *summary = view->summary;
	const struct json_member members[] = {
	    {"overheadShare", json_rounded(summary_overhead_share(summary))},
	    {"verdict", verdict_to_json(summary)},
	    {"frameTime", frame_time_to_json(summary)},
	    {"gpuTime", gpu_time_to_json(view)},
	    {"categories", categories_to_json(view)},
	    {"thread", thread_to_json(&summary->thread)},
	    {"cpu", cpu_to_json(&summary->cpu_shares)},
	    {"hitchCount", json_count(summary->pacing.hitch_count)},
	};
	return json_of_members(members, LENGTH(members));
}

/* After experiments, it is theirs or none. */
static struct lead lead_of(const struct view *view, const json_t *finding) {
	if (!finding_rests_on_experiments(view)) {
		return view_lead(view, view->by);
	}
	ARRAY_EACH (item, &view->summary->rankings[view->by].items) {
		if (strcmp(item->name, text_at(json_object_get(finding, "item"), "name")) == 0) {
			return (struct lead){.item = item};
		}
	}
	return (struct lead){0};
}

/* Counts, losses and totals are of all phases. */
json_t *summary_to_json(const struct view *view) {
	const struct summary *summary = view_whole(view);
	json_t *run = json_copy(reader_run(view->reader));
	json_object_del(run, "why"); /* its pictures are for the page */
	json_t *finding = finding_of(view);
	struct lead lead = lead_of(view, finding);
	const struct ending *ending = &view->ending;
	const struct json_member members[] = {
	    {"file", json_text(view->file)},
	    {"source", json_text(summary->source)},
	    {"gpu", json_text(summary->gpu)},
	    {"driver", json_text(summary->driver)},
	    {"run", run != NULL ? run : json_null()},
	    {"finding", finding},
	    {"complete", json_boolean(view_is_complete(view))},
	    {"endedCleanly", json_boolean(!ending->is_cut)},
	    {"ending", json_text(ending_names[ending->kind])},
	    {"endedBy",
	     json_text(ending->process.by != BY_UNKNOWN ? ended_by_names[ending->process.by] : NULL)},
	    {"exitCode", known_to_json(ending->process.exit_code)},
	    {"exitSignal", known_to_json(ending->process.signal)},
	    {"silence", json_text(stillness_names[ending->stillness])},
	    {"silentSeconds", json_rounded(ending->silent_seconds)},
	    {"caveats", caveats_to_json(summary)},
	    {"frames", json_count(summary->frames + summary->background_frames)},
	    {"playFrames", json_count(view->summary->frames)},
	    {"phases", phases_to_json(view->selection)},
	    {"selection", selection_to_json(view->selection, view->summary->frames)},
	    {"marks", marks_to_json(summary)},
	    {"lines", json_count(summary->lines)},
	    {"timedFrames", json_count(summary->timed_frames + summary->background_frames)},
	    {"backgroundFrames", json_count(summary->background_frames)},
	    {"skippedFrames", json_count(summary->skipped)},
	    {"experimentFrames", json_count(summary->experiments)},
	    {"lostFrames", json_count(summary->lost_frames)},
	    {"contexts", json_count(summary->contexts.count)},
	    {"events", json_count(summary->events)},
	    {"calls", json_count(summary->calls)},
	    {"uploadedBytes",
	     summary->totals.has_vertices ? json_count(summary->uploaded_bytes) : json_null()},
	    {"dropped", json_count(summary->dropped)},
	    {"timing", json_string(timing_names[summary_timing(summary)])},
	    {"detailFrames", counts_to_json(detail_names, summary->detail_frames, DETAIL_COUNT)},
	    {"by", json_string(view_key_name(view, (char[KEY_NAME_SIZE]){0}))},
	    {"items", ranking_to_json(view, view->by)},
	    {"unexplainedMs", json_ratio(view->summary->rankings[view->by].unexplained_ns / 1e6,
	                                 summary_ranked_frames(view->summary))},
	    {"sampledRuns", json_count(view->summary->lending_runs + 1)},
	    {"countsExact", json_boolean(view->summary->rankings[view->by].counts_are_exact)},
	    {"culprit", json_text(lead.item != NULL ? lead.item->name : NULL)},
	    {"recordSeconds", lead.seconds > 0 ? json_count((uint64_t)lead.seconds) : json_null()},
	    {"hitches", hitches_to_json(view)},
	    {"stalls", stalls_to_json(summary)},
	    {"memory", memory_to_json(summary)},
	};
	json_t *result = json_of_members(members, LENGTH(members));
	json_object_update_new(result, figures_to_json(view));
	return result;
}
