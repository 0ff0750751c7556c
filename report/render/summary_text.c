#include <inttypes.h>

#include "report/analyze/ending.h"
#include "report/render/hitch_text.h"
#include "report/render/screen.h"
#include "report/render/summary.h"

#define BAR_WIDTH 32
#define MOST_HITCHES 5
#define MOST_PHASES 3
#define MOST_STALLS 4
#define MOST_OF_THE_TIME 75 /* percent; above it the estimate has no digit to trust */
#define NOTABLE_COST 0.1
#define MIB (1024.0 * 1024.0)

static const char *plural(uint64_t count) {
	return count == 1 ? "" : "s";
}

static void print_headline(const struct screen *screen) {
	const struct summary *summary = screen->summary;
	const struct distribution *times = &summary->frame_time;
	print_line(screen->out, styled(screen, STYLE_BOLD), "%s on %s", summary->source,
	           summary->gpu[0] != '\0' ? summary->gpu : "an unknown GPU");
	struct buffer text = {0};
	uint64_t shown = summary->frames;
	buffer_printf(&text, "%" PRIu64 " frame%s", shown, plural(shown));
	uint64_t skipped = view_whole(screen->view)->skipped;
	buffer_add_text(&text, summary->skip.phases != NULL ? " of play" : "");
	if (skipped > 0) {
		buffer_printf(&text,
		              summary->skip.end > 0 ? " (%" PRIu64 " others left out)"
		                                    : " after %" PRIu64 " skipped",
		              skipped);
	}
	if (summary->contexts > 1) {
		buffer_printf(&text, " in %zu contexts", summary->contexts);
	}
	if (times->mean > 0) {
		buffer_printf(&text, ", %.1f s: %.1f FPS, 1%% low %.1f FPS", summary->paced_ns / 1e9,
		              1000 / times->mean, 1000 / times->worst_mean);
	}
	print_line(screen->out, NULL, "%s", buffer_text(&text));
	double shares[BOUND_COUNT];
	enum bound verdict = pacing_verdict(&summary->pacing, shares);
	if (verdict != BOUND_COUNT) {
		buffer_clear(&text);
		buffer_printf(&text, "%s in %.0f%% of frames", bound_titles[verdict],
		              100 * shares[verdict]);
		for (int other = 0; other < BOUND_COUNT; other++) {
			if (other != (int)verdict && shares[other] >= 0.005) {
				buffer_printf(&text, "; %s in %.0f%%", bound_titles[other], 100 * shares[other]);
			}
		}
		if (summary_overhead_share(summary) > NOTABLE_COST) {
			buffer_printf(&text,
			              " (profiling took %.0f%% of their time, which is left out of this)",
			              100 * summary_overhead_share(summary));
		}
		print_line(screen->out, styled(screen, STYLE_BOLD_CYAN), "%s", buffer_text(&text));
	}
	array_finish(&text);
}

static void print_phases(const struct screen *screen) {
	const struct phases *phases = screen->summary->skip.phases;
	struct buffer text = {0};
	size_t count = 0;
	uint64_t hitches = 0;
	for (size_t i = 0; phases != NULL && i < phases->count; i++) {
		const struct phase *phase = &phases->items[i];
		hitches += phase->kind != PHASE_PLAY ? phase->hitches : 0;
		if (phase->kind != PHASE_PLAY && count++ < MOST_PHASES) {
			buffer_printf(&text, "%s%s in frames %" PRIu64 "-%" PRIu64 " (%.1f s)",
			              count > 1 ? ", " : "", phase_kind_names[phase->kind], phase->first,
			              phase->last, phase->ns / 1e9);
		}
	}
	if (count > MOST_PHASES) {
		buffer_printf(&text, ", and %zu more", count - MOST_PHASES);
	}
	if (hitches > 0) {
		buffer_printf(&text, ", with %" PRIu64 " hitch%s", hitches, hitches > 1 ? "es" : "");
	}
	if (count > 0) {
		print_line(screen->out, NULL, "Left out: %s. --frames all includes everything.",
		           buffer_text(&text));
	}
	array_finish(&text);
}

static bool has_hung(const struct screen *screen) {
	return ending_of(reader_status(screen->view->reader), view_whole(screen->view)) == ENDING_HANG;
}

static void print_caveats(const struct screen *screen) {
	struct reader_status status = reader_status(screen->view->reader);
	bool hung = has_hung(screen);
	if (hung || (status.silent_ns >= NS_PER_S && status.exit_reason == REASON_DURATION)) {
		print_line(screen->out, hung ? styled(screen, STYLE_BOLD_RED) : NULL,
		           "No frame for the last %.0f s%s.", (double)status.silent_ns / 1e9,
		           hung ? ": the program hung" : "");
	}
	if (status.exit_reason == REASON_CRASH) {
		print_line(screen->out, styled(screen, STYLE_BOLD_RED), "The program crashed.");
	}
	for (int i = 0; i < CAVEAT_COUNT; i++) {
		if (view_whole(screen->view)->caveats & 1U << i) {
			print_line(screen->out, styled(screen, STYLE_YELLOW), "%s", caveat_texts[i]);
		}
	}
}

static void add_times(struct table *table, const char *name, const struct distribution *times) {
	table_cell(table, "%s", name);
	table_cell(table, "%.3f", times->mean);
	table_cell(table, "%.3f", times->median);
	table_cell(table, "%.3f", times->p95);
	table_cell(table, "%.3f", times->p99);
}

static void print_categories(const struct screen *screen) {
	const struct summary *summary = screen->summary;
	double frames = (double)summary->frames;
	struct table *table = table_create(
	    (const char *[]){"<ms a frame", "mean", "median", "p95", "p99", "share", "calls", NULL});
	for (int category = 0; summary->gpu_time.count > 0 && category <= CATEGORY_COUNT; category++) {
		bool total = category == CATEGORY_COUNT;
		const struct distribution *times =
		    total ? &summary->gpu_time : &summary->categories[category];
		bool untimed = category == CATEGORY_COMPUTE && summary->caveats & CAVEAT_COMPUTE_UNTIMED;
		add_times(table,
		          untimed                 ? "compute, not timed"
		          : !total                ? category_names[category]
		          : summary->busy.at_most ? "GPU total, at most"
		                                  : "GPU total",
		          times);
		table_cell(table, "%.1f%%", percent(times->mean, summary->gpu_time.mean));
		table_cell(table, "%.1f",
		           (double)(total ? summary->calls : summary->category_calls[category]) / frames);
	}
	const struct distribution *cpu_times[] = {&summary->frame_time, &summary->swap_time};
	for (size_t i = 0; i < LENGTH(cpu_times) && cpu_times[i]->max > 0; i++) {
		add_times(table, i == 0 ? "frame time" : "in the swap", cpu_times[i]);
		table_cell(table, " ");
		table_cell(table, " ");
	}
	table_print(table, screen->out, screen->colour);
	const struct busy_time *busy = &summary->busy;
	double ms_a_frame = 1e6 * view_ranked_frames(screen->view);
	if (busy->at_most) {
		print_line(
		    screen->out, styled(screen, STYLE_FAINT),
		    "GPU times may include waiting for the program; at least %.3f ms a frame is work.",
		    busy->low_ns / ms_a_frame);
	} else if (busy->high_ns - busy->low_ns > busy->total_ns / 50) {
		print_line(screen->out, styled(screen, STYLE_FAINT),
		           "The GPU total is an estimate, with a 95%% interval of %.3f to %.3f ms.",
		           busy->low_ns / ms_a_frame, busy->high_ns / ms_a_frame);
	}
}

static void print_histogram(const struct screen *screen) {
	const struct histogram *histogram = &screen->summary->histogram;
	const struct distribution *times = &screen->summary->frame_time;
	if (times->max <= times->min) {
		return;
	}
	uint64_t tallest = 1;
	for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
		tallest = histogram->counts[bin] > tallest ? histogram->counts[bin] : tallest;
	}
	int decimals = 1 + (histogram->step_ms < 0.2) + (histogram->step_ms < 0.02);
	struct table *table = table_create((const char *[]){"frame ms", "frames", "<", NULL});
	for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
		char bar[BAR_WIDTH + 1] = "";
		memset(bar, '#', (size_t)((histogram->counts[bin] * BAR_WIDTH + tallest - 1) / tallest));
		table_cell(table, "%.*f+", decimals, histogram->first_ms + bin * histogram->step_ms);
		table_cell(table, "%" PRIu64, histogram->counts[bin]);
		table_cell(table, "%s", bar);
	}
	table_print(table, screen->out, screen->colour);
}

static void print_hitches(const struct screen *screen) {
	const struct pacing *pacing = &screen->summary->pacing;
	size_t count = pacing->hitches.count;
	if (count == 0) {
		return;
	}
	size_t shown = screen->view->top > 2 * (size_t)MOST_HITCHES ? screen->view->top : MOST_HITCHES;
	fputc('\n', screen->out);
	print_line(screen->out, styled(screen, STYLE_BOLD), "%zu hitch%s%s:", count,
	           count == 1 ? "" : "es", count > shown ? "; the worst" : "");
	struct buffer text = {0};
	for (size_t i = 0; i < count && i < shown; i++) {
		const struct hitch *hitch = &pacing->hitches.items[i];
		buffer_clear(&text);
		hitch_explain(&text, hitch);
		print_line(screen->out, NULL, "frame %" PRIu64 ", %.1f ms: %s", hitch->row->number,
		           to_ms(hitch->row->frame_ns), buffer_text(&text));
	}
	array_finish(&text);
}

/* Only those that take at least 1% of the run. */
static void print_stalls(const struct screen *screen) {
	const struct summary *summary = screen->summary;
	struct table *table =
	    table_create((const char *[]){"ms a frame", "longest", "calls", "<CPU time in", NULL});
	for (size_t i = 0; i < summary->stalls.count && i < MOST_STALLS &&
	                   summary->stalls.items[i].ns >= summary->paced_ns / 100;
	     i++) {
		const struct stall_total *stall = &summary->stalls.items[i];
		table_cell(table, "%.3f", stall->ns / 1e6 / (double)summary->frames);
		table_cell(table, "%.3f", to_ms(stall->longest_ns));
		table_cell(table, "%.1f", stall->calls / (double)summary->frames);
		table_cell(table, "%s (%s)", stall->name, stall_kind_names[stall->kind]);
	}
	table_print(table, screen->out, screen->colour);
}

static void print_method(const struct screen *screen) {
	static const char *const timings[TIMING_COUNT] = {"async timing", "sync timing",
	                                                  "no GPU timer"};
	const struct summary *summary = screen->summary;
	const char *setting = reader_setting(screen->view->reader, "detail");
	double frames = (double)summary->rows.count;
	struct buffer text = {0};
	buffer_printf(&text, "Measured with %s at ", timings[summary_timing(summary)]);
	buffer_add_text(&text, strcmp(setting, "auto") == 0 ? "auto detail (" : "");
	const char *separator = "";
	for (int detail = 0; detail < DETAIL_COUNT; detail++) {
		uint64_t used = summary->detail_frames[detail];
		if (used > 0) {
			buffer_printf(&text, "%s%s", separator, detail_names[detail]);
			separator = ", ";
		}
		if (used > 0 && used < summary->rows.count) {
			buffer_printf(&text, " %" PRIu64, used);
		}
	}
	buffer_add_text(&text, strcmp(setting, "auto") == 0 ? ")" : " detail");
	double cost = 100 * summary_overhead_share(summary);
	if (cost < MOST_OF_THE_TIME) {
		print_line(screen->out, NULL, "%s; profiling cost about %.1f%% of frame time.",
		           buffer_text(&text), cost);
	} else {
		print_line(screen->out, NULL, "%s; profiling cost most of the frame time.",
		           buffer_text(&text));
	}
	array_finish(&text);
	double floors_ms = summary->floor_ns / 1e6 * (double)summary->events / frames;
	if (summary->timing_cost.everywhere && summary->timing_cost.event_ns > 0) {
		print_line(screen->out, NULL, "Up to %.4f ms for its own timing was taken off each event.",
		           summary->timing_cost.event_ns / 1e6);
	} else if (floors_ms > summary->gpu_time.mean / 10 && !summary->busy.any_flushed) {
		print_line(screen->out, NULL,
		           "Each event includes about %.4f ms of its own timing, %.3f ms a frame.",
		           summary->floor_ns / 1e6, floors_ms);
	}
	if (summary->calls > summary->events) {
		print_line(screen->out, NULL,
		           "To time every call, at a higher cost, record with GLPROF_DETAIL=call.");
	}
}

static void print_losses(const struct screen *screen) {
	const struct summary *summary = view_whole(screen->view);
	struct reader_status status = reader_status(screen->view->reader);
	const char *style = styled(screen, STYLE_YELLOW);
	uint64_t untimed = summary->timing_frames[TIMING_NONE];
	if (summary->dropped + summary->lost_frames > 0) {
		print_line(screen->out, style,
		           "Dropped: %" PRIu64 " call%s, and %" PRIu64 " whole frame%s lost.",
		           summary->dropped, plural(summary->dropped), summary->lost_frames,
		           plural(summary->lost_frames));
	} else if (!status.unclean && !status.torn && !has_hung(screen) &&
	           !(summary->caveats & UNSEEN_CAVEATS)) {
		print_line(screen->out, NULL, "Nothing was dropped.");
	}
	if (untimed > 0) {
		print_line(screen->out, style,
		           "No GPU times in %" PRIu64 " frame%s, which the GPU figures leave out.", untimed,
		           plural(untimed));
	}
	if (status.unclean || status.torn) {
		print_line(screen->out, style, "%s, so its last frames may be missing.",
		           status.unclean ? "The run did not end cleanly" : "The file is cut short");
	}
}

void summary_print(FILE *out, const struct view *view, bool colour) {
	struct screen screen = {out, view, view->summary, colour};
	const struct memory *peak = &view_whole(view)->peak_memory;
	print_headline(&screen);
	bool by_function = (int)view->by == KEY_FUNCTION;
	if (!by_function) {
		print_lead(&screen);
	}
	print_thread(&screen);
	print_phases(&screen);
	print_caveats(&screen);
	print_categories(&screen);
	(by_function ? print_functions : print_ranking)(&screen);
	print_cpu_shares(&screen);
	print_stalls(&screen);
	print_histogram(&screen);
	print_hitches(&screen);
	if (view->summary->foreign) {
		return;
	}
	fputc('\n', out);
	if (peak->resident_bytes > 0) {
		print_line(
		    out, NULL,
		    "Peak memory: about %.1f MiB of GL objects; %.0f MiB resident, %.0f MiB virtual.",
		    (double)peak->gpu_bytes / MIB, (double)peak->resident_bytes / MIB,
		    (double)peak->virtual_bytes / MIB);
	}
	print_method(&screen);
	print_losses(&screen);
	if (reader_has_content(view->reader)) {
		print_line(out, NULL,
		           "The report holds the program's shader sources or pictures; glprof export "
		           "--format shareable makes a copy without them.");
	}
}
