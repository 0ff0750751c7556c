#include "report/analyze/finding.h"

#include <inttypes.h>

#include "util/path.h"
#include "util/text.h"

#define MOST_PHASES 3
#define NOTABLE_COST 0.1
#define NOTABLE_SHARE 0.01
#define PAGE_BYTES 4096

const char *const basis_names[BASIS_COUNT] = {"oneScene", "scene",  "mark",
                                              "range",    "shared", "joined"};

const char *const caveat_texts[CAVEAT_COUNT] = {
    "This driver's timestamps do not bracket compute. Its time is missing from the GPU figures, or "
    "lies in the draws that wait for it.",
    "On this driver a barrier's time falls to the call after it.",
    "This GPU renders in tiles, so only whole passes were timed, with their clears. Rank by "
    "target.",
    "Some calls are missing: the program drew with no EGL or GLX context that glprof knew of.",
    "Some calls may be missing: they went past glprof's hooks, as it said on stderr.",
    "All calls come through one bridge, as under Wine, Java or Mono, so sites cannot tell draws "
    "apart.",
    "The fragments of draws inside the program's own occlusion queries are not counted.",
    "The program used more names than glprof can hold, so later things share one.",
};

struct item_name item_name_of(const struct view *view, const struct rank_item *item) {
	bool is_rest = view->by == KEY_PROGRAM && item->kind == ITEM_NONE && !view->summary->foreign;
	return (struct item_name){is_rest ? RANK_NONE " clears, copies and barriers" : item->name,
	                          item->label, item->aside, view_symbol(view, view->by, item)};
}

void item_add_name(struct buffer *out, struct item_name name) {
	buffer_add_text(out, name.name);
	if (or_empty(name.label)[0] != '\0') {
		buffer_printf(out, " \"%s\"", name.label);
	} else if (name.aside != NULL) {
		buffer_printf(out, ": %s", name.aside);
	}
	if (name.symbol.function != NULL) {
		buffer_printf(out, " in %s", name.symbol.function);
	}
	if (name.symbol.file != NULL) {
		buffer_printf(out, " (%s:%d)", path_name(name.symbol.file), name.symbol.line);
	}
}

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

const struct rank_item *finding_add_lead(struct buffer *out, const struct view *view) {
	const struct summary *summary = view->summary;
	char room[KEY_NAME_SIZE];
	const char *key = view_key_name(view, room);
	struct lead lead = view_lead(view, view->by);
	if (summary->rankings[view->by].items.count < 2 || summary->busy.total_ns == 0 ||
	    !view_can_rank(view, view->by) || (int)view->by == KEY_FUNCTION) {
		return NULL;
	}
	if (lead.item != NULL) {
		buffer_printf(out, "The costliest %s, with %.0f%% of GPU time: ", key,
		              100 * lead.item->ns / summary->busy.total_ns);
	} else if (lead.seconds > 0) {
		buffer_printf(out, "No %s is clearly the costliest yet; record for about %.0f s to tell.",
		              key, lead.seconds);
	} else {
		buffer_printf(out, "No %s is clearly the costliest.", key);
	}
	return lead.item;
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

/* Loading makes faults in a few frames, and memory that grows makes as many as it has pages. */
static void add_page_faults(struct buffer *out, const struct summary *summary) {
	const struct thread_time *thread = &summary->thread;
	if (2 * thread->faulting_frames <= thread->frames ||
	    thread->page_faults * PAGE_BYTES <= (double)summary->peak_memory.resident_bytes) {
		return;
	}
	buffer_printf(out, "The render thread had %.0f page faults a frame",
	              thread->page_faults / thread->frames);
	if (thread->kernel_ns > 0) {
		buffer_printf(out, ", and spent %.1f ms a frame in the kernel",
		              thread->kernel_ns / 1e6 / thread->frames);
	}
	buffer_printf(
	    out, ". If glibc gives its heap back in every frame, this cures it: " HEAP_CURE "%c", '\0');
}

static void add_warnings(struct buffer *out, const struct view *view) {
	const struct summary *whole = view_whole(view);
	uint64_t untimed = whole->timing_frames[TIMING_NONE];
	for (int i = 0; i < CAVEAT_COUNT; i++) {
		if (whole->caveats & 1U << i) {
			buffer_printf(out, "%s%c", caveat_texts[i], '\0');
		}
	}
	add_page_faults(out, view->summary);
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
	if (view->ending.is_cut) {
		buffer_printf(out, "%s, so its last frames may be missing.%c",
		              reader_status(view->reader).unclean ? "The run did not end cleanly"
		                                                  : "The file is cut short",
		              '\0');
	}
}

void finding_init(struct finding *finding, const struct view *view) {
	*finding = (struct finding){0};
	add_frames(&finding->frames, view->selection);
	finding_add_verdict(&finding->verdict, view->summary);
	finding->culprit = finding_add_lead(&finding->lead, view);
	add_ending(&finding->ending, &view->ending);
	add_warnings(&finding->warnings, view);
}

void finding_finish(struct finding *finding) {
	array_finish(&finding->frames);
	array_finish(&finding->verdict);
	array_finish(&finding->lead);
	array_finish(&finding->ending);
	array_finish(&finding->warnings);
}
