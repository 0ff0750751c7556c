#include "report/finding/finding.h"

#include <inttypes.h>

#include "report/analyze/names.h"
#include "report/finding/advice.h"
#include "report/format/json/value.h"
#include "util/text.h"

#define MOST_PHASES 3
#define NOTABLE_COST 0.1
#define NOTABLE_SHARE 0.01

/* The first three are one text each. */
struct draft {
	struct buffer speed, limit, confidence;
	struct advice advice;
	struct buffer warnings; /* sentences, each ended by a NUL */
};

void finding_add_verdict(struct buffer *out, const struct summary *summary) {
	static const char *const titles[BOUND_COUNT] = {"CPU-bound", "GPU-bound", "Vsync-bound",
	                                                "Capped", "Present-bound"};
	struct bound_verdict verdict = bound_of_run(summary->pacing.bound_frames);
	if (verdict.bound == BOUND_COUNT) {
		return;
	}
	buffer_printf(out, "%s in %.0f%% of frames", titles[verdict.bound],
	              100 * verdict.shares[verdict.bound]);
	for (enum bound other = 0; other < BOUND_COUNT; other++) {
		if (other != verdict.bound && verdict.shares[other] >= NOTABLE_SHARE) {
			buffer_printf(out, "; %s in %.0f%%", titles[other], 100 * verdict.shares[other]);
		}
	}
	if (summary_overhead_share(summary) > NOTABLE_COST) {
		buffer_printf(out, " (profiling took %.0f%% of their time, which is left out of this)",
		              100 * summary_overhead_share(summary));
	}
}

static void add_frames(struct buffer *out, const struct selection *selection) {
	static const char *const reasons[BASIS_COUNT] = {
	    "the run has one scene",
	    "the run settles in that scene",
	    "the mark \"play\" says so",
	    "they were asked for",
	    "all runs show the same in them",
	    "the file joins several runs, whose menus cannot be left out"};
	buffer_printf(out, "Frames %" PRIu64 "-%" PRIu64 " count, since %s.", selection->first,
	              selection->last, reasons[selection->basis]);
	size_t count = 0;
	uint64_t hitches = 0;
	uint64_t disturbed = 0;
	ARRAY_EACH (phase, &selection->phases) {
		hitches += phase->kind != PHASE_PLAY ? phase->hitches : 0;
		bool is_ours = phase->kind == PHASE_PICTURE || phase->kind == PHASE_HOLD;
		disturbed += is_ours ? phase->frames : 0;
		if (phase->kind != PHASE_PLAY && !is_ours && count++ < MOST_PHASES) {
			buffer_printf(out, "%s%s in frame%s %" PRIu64,
			              count > 1 ? ", " : " Left out: ", phase_kind_names[phase->kind],
			              plural(phase->last - phase->first + 1), phase->first);
			if (phase->last > phase->first) {
				buffer_printf(out, "-%" PRIu64, phase->last);
			}
			buffer_printf(out, " (%.1f s)", phase->ns / 1e9);
		}
	}
	if (count > MOST_PHASES) {
		buffer_printf(out, ", and %zu more", count - MOST_PHASES);
	}
	if (disturbed > 0) {
		buffer_printf(out, "%s%" PRIu64 " frame%s that the fixed step disturbed",
		              count++ > 0 ? ", and " : " Left out: ", disturbed, plural(disturbed));
	}
	if (hitches > 0) {
		buffer_printf(out, ", with %" PRIu64 " hitch%s", hitches, hitches > 1 ? "es" : "");
	}
	buffer_add_text(out, count > 0 ? "." : "");
}

static void add_ending(struct buffer *out, const struct ending *ending) {
	SCOPED struct buffer text = {0};
	ending_add_text(&text, ending);
	if (text.count > 0) {
		buffer_printf(out, "The program %s.", buffer_text(&text));
	} else if (ending->kind == ENDING_DURATION && ending->silent_seconds >= 1) {
		buffer_printf(out, "No frame for the last %.0f s.", ending->silent_seconds);
	}
}

static void add_warnings(struct buffer *out, const struct view *view) {
	const struct summary *whole = view_whole(view);
	uint64_t untimed = whole->timing_frames[TIMING_NONE];
	for (int i = 0; i < CAVEAT_COUNT; i++) {
		if (whole->caveats & 1U << i) {
			buffer_printf(out, "%s%c", caveat_texts[i], '\0');
		}
	}
	if (whole->dropped + whole->lost_frames > 0) {
		buffer_printf(out, "Dropped: %" PRIu64 " call%s, and %" PRIu64 " whole frame%s lost.%c",
		              whole->dropped, plural(whole->dropped), whole->lost_frames,
		              plural(whole->lost_frames), '\0');
	}
	if (untimed > 0) {
		buffer_printf(out,
		              "No GPU times in %" PRIu64 " frame%s, which the GPU figures leave out.%c",
		              untimed, plural(untimed), '\0');
	}
	if (json_object_get(reader_run(view->reader), "replay") != NULL &&
	    whole->steps.done.count == 0) {
		buffer_printf(out,
		              "The program had a fixed step, but never swapped. If glFinish ends its "
		              "frames, give --boundary finish.%c",
		              '\0');
	}
	if (view->ending.is_cut) {
		buffer_printf(out, "%s, so its last frames may be missing.%c",
		              reader_status(view->reader).unclean ? "The run did not end cleanly"
		                                                  : "The file is cut short",
		              '\0');
	}
}

static void add_rate(struct buffer *out, double frame_ms) {
	buffer_printf(out, "It runs at %.1f FPS, or %.*f ms a frame", 1000 / frame_ms,
	              digits_for(frame_ms), frame_ms);
}

static void add_speed(struct buffer *out, const struct summary *summary) {
	const struct distribution *times = &summary->frame_time;
	if (times->mean > 0) {
		add_rate(out, times->mean);
		buffer_printf(out, "; its 1%% low is %.1f FPS.", 1000 / times->worst_mean);
	} else if (summary->gpu_time.count > 0) {
		buffer_printf(out, "Its GPU work takes %.*f ms a frame; its frame rate is not known.",
		              digits_for(summary->gpu_time.mean), summary->gpu_time.mean);
	} else {
		buffer_add_text(out, "Its calls were counted, but its speed is not known.");
	}
}

static void add_limit(struct buffer *out, const struct summary *summary) {
	enum bound bound = bound_of_run(summary->pacing.bound_frames).bound;
	int digits = digits_for(summary->frame_time.mean);
	if (bound == BOUND_COUNT) {
		buffer_add_text(out, "No frame has both a CPU and a GPU time, so its limit is not known.");
		return;
	}
	finding_add_verdict(out, summary);
	buffer_printf(out, ". The GPU%s works for %s%.*f ms a frame",
	              summary_timing(summary) == TIMING_SYNC ? ", here a software renderer," : "",
	              summary->busy.at_most ? "at most " : "", digits, summary->gpu_time.mean);
	if (bound == BOUND_PRESENT || bound == BOUND_VSYNC) {
		buffer_printf(out, ", and the swap takes %.*f ms", digits, summary->swap_time.mean);
	}
	buffer_add_text(out, ".");
}

static void draft_from_timings(struct draft *draft, const struct view *view) {
	const struct summary *summary = view->summary;
	add_speed(&draft->speed, summary);
	add_limit(&draft->limit, summary);
	advice_from_timings(&draft->advice, view);
	buffer_printf(&draft->confidence, "This rests on the timings of %" PRIu64 " frame%s",
	              summary->frames, plural(summary->frames));
	if (summary->paced_ns > 0) {
		buffer_printf(&draft->confidence, " (%.1f s)", summary->paced_ns / 1e9);
	}
	buffer_add_text(&draft->confidence, ", and not on experiments.");
}

static void add_texts(struct buffer *out, const json_t *list, size_t first) {
	for (size_t i = first; i < json_array_size(list); i++) {
		buffer_printf(out, "%s%c", or_empty(json_string_value(json_array_get(list, i))), '\0');
	}
}

/* The first sentence of why's answer names the limit, or says why it cannot. */
static const char *first_sentence(const json_t *why) {
	return or_empty(json_string_value(json_array_get(json_object_get(why, "answer"), 0)));
}

static bool has_tried_heap(const json_t *why) {
	const json_t *experiments = json_object_get(why, "experiments");
	bool tried = false;
	for (size_t i = 0; i < json_array_size(experiments); i++) {
		tried |= text_is_same(text_at(json_array_get(experiments, i), "name"), HEAP_CHANGE);
	}
	return tried;
}

static void draft_from_experiments(struct draft *draft, const struct view *view) {
	const json_t *why = view->why;
	const json_t *frames = json_object_get(why, "frames");
	add_rate(&draft->speed, number_at(why, "frameMs"));
	buffer_add_text(&draft->speed, ".");
	buffer_add_text(&draft->limit, first_sentence(why));
	add_texts(&draft->advice.sentences, json_object_get(why, "answer"), 1);
	if (!has_tried_heap(why)) {
		advice_add_page_faults(&draft->advice.sentences, view->summary);
	}
	buffer_printf(&draft->confidence, "This rests on experiments: %.0f trials",
	              number_at(why, "trials"));
	if (json_is_object(frames)) {
		buffer_printf(&draft->confidence, " in frames %.0f-%.0f", number_at(frames, "first"),
		              number_at(frames, "last"));
	}
	buffer_add_text(&draft->confidence, ". Each ± gives a 95% interval.");
	const json_t *item = json_array_get(json_object_get(why, "items"), 0);
	if (json_is_true(json_object_get(item, "significant"))) {
		draft->advice.item = json_pack("{so so}", "name", json_text(text_at(item, "name")), "text",
		                               json_text(text_at(item, "title")));
	}
}

bool finding_rests_on_experiments(const struct view *view) {
	return text_at(view->why, "limit")[0] != '\0' && number_at(view->why, "frameMs") > 0;
}

json_t *finding_of(const struct view *view) {
	bool has_experiments = finding_rests_on_experiments(view);
	struct draft draft = {0};
	struct buffer frames = {0};
	struct buffer ending = {0};
	(has_experiments ? draft_from_experiments : draft_from_timings)(&draft, view);
	if (!has_experiments) {
		add_texts(&draft.warnings, json_object_get(view->why, "answer"), 0);
	}
	add_texts(&draft.warnings, json_object_get(view->why, "notes"), 0);
	add_warnings(&draft.warnings, view);
	if (view->selection != NULL) {
		add_frames(&frames, view->selection);
	}
	add_ending(&ending, &view->ending);
	const struct json_member members[] = {
	    {"evidence", json_string(has_experiments ? EVIDENCE_EXPERIMENTS : "timings")},
	    {"speed", json_take_text(&draft.speed)},
	    {"limit", json_take_text(&draft.limit)},
	    {"advice", json_strings(&draft.advice.sentences)},
	    {"confidence", json_take_text(&draft.confidence)},
	    {"frames", json_take_text(&frames)},
	    {"ending", json_take_text(&ending)},
	    {"warnings", json_strings(&draft.warnings)},
	    {"item", draft.advice.item ?: json_null()},
	    {"hitchFrame",
	     draft.advice.hitch != NULL ? json_count(draft.advice.hitch->row->number) : json_null()},
	};
	array_finish(&draft.advice.sentences);
	array_finish(&draft.warnings);
	return json_of_members(members, LENGTH(members));
}

void finding_add_sentences(struct buffer *out, const json_t *finding) {
	buffer_printf(out, "%s%c%s%c", text_at(finding, "speed"), '\0', text_at(finding, "limit"),
	              '\0');
	add_texts(out, json_object_get(finding, "advice"), 0);
	buffer_printf(out, "%s%c", text_at(finding, "confidence"), '\0');
}

void finding_add_warnings(struct buffer *out, const json_t *finding) {
	if (text_at(finding, "ending")[0] != '\0') {
		buffer_printf(out, "%s%c", text_at(finding, "ending"), '\0');
	}
	add_texts(out, json_object_get(finding, "warnings"), 0);
}
