/* The figures of a summary that do not rank anything. */

#include <inttypes.h>

#include "report/finding/hitch_text.h"
#include "report/render/screen.h"

#define BAR_WIDTH 32
#define MOST_HITCHES 5
#define MOST_STALLS 4
#define NOTABLE_HOLD_NS (100 * NS_PER_MS)
#define MOST_OF_THE_TIME 75 /* percent; above it the estimate has no digit to trust */
#define MIB (1024.0 * 1024.0)

static void print_counts(const struct screen *screen) {
	const struct summary *summary = screen->summary;
	SCOPED struct buffer text = {0};
	uint64_t shown = summary->frames;
	buffer_printf(&text, "%" PRIu64 " frame%s", shown, plural(shown));
	uint64_t skipped = view_whole(screen->view)->skipped;
	buffer_add_text(&text, screen->view->whole != NULL ? " of play" : "");
	if (skipped > 0) {
		buffer_printf(&text,
		              summary->request.range.to.kind != RANGE_OPEN ? " (%" PRIu64
		                                                             " others left out)"
		                                                           : " after %" PRIu64 " skipped",
		              skipped);
	}
	if (summary->contexts.count > 1) {
		buffer_printf(&text, " in %zu contexts", summary->contexts.count);
	}
	sheet_line(screen->sheet, NULL, "%s.", buffer_text(&text));
}

static void add_times(struct table *table, const char *name, const struct distribution *times) {
	table_cell(table, "%s", name);
	table_cell(table, "%.3f", times->mean);
	table_cell(table, "%.3f", times->median);
	table_cell(table, "%.3f", times->p95);
	table_cell(table, "%.3f", times->p99);
}

void print_categories(const struct screen *screen) {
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
	sheet_table(screen->sheet, table);
	if (summary->untimed_clears > 0 && summary_timing(summary) == TIMING_SYNC) {
		sheet_line(screen->sheet, STYLE_FAINT,
		           "%" PRIu64 " clears were timed with the draws, so their time is under render.",
		           summary->untimed_clears);
	}
	const struct busy_time *busy = &summary->busy;
	double ms_a_frame = 1e6 * summary_ranked_frames(screen->view->summary);
	if (busy->at_most) {
		sheet_line(
		    screen->sheet, STYLE_FAINT,
		    "GPU times may include waiting for the program; at least %.3f ms a frame is work.",
		    busy->low_ns / ms_a_frame);
	} else if (busy->high_ns - busy->low_ns > busy->total_ns / 50) {
		sheet_line(screen->sheet, STYLE_FAINT,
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
	sheet_table(screen->sheet, table);
}

static void print_hitches(const struct screen *screen) {
	const struct pacing *pacing = &screen->summary->pacing;
	size_t count = pacing->hitch_count;
	if (count == 0) {
		return;
	}
	size_t shown = screen->view->top > 2 * (size_t)MOST_HITCHES ? screen->view->top : MOST_HITCHES;
	sheet_gap(screen->sheet);
	sheet_line(screen->sheet, STYLE_BOLD, "%zu hitch%s%s:", count, count == 1 ? "" : "es",
	           count > shown ? "; the worst" : "");
	SCOPED struct buffer text = {0};
	for (size_t i = 0; i < count && i < shown; i++) {
		const struct hitch *hitch = &pacing->hitches.items[i];
		buffer_clear(&text);
		hitch_explain(&text, hitch);
		sheet_line(screen->sheet, NULL, "frame %" PRIu64 ", %.1f ms: %s", hitch->row->number,
		           to_ms(hitch->row->frame_ns), buffer_text(&text));
	}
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
	sheet_table(screen->sheet, table);
}

static void print_method(const struct screen *screen) {
	static const char *const timings[TIMING_COUNT] = {"async timing", "sync timing",
	                                                  "no GPU timer"};
	const struct summary *summary = screen->summary;
	const char *setting = reader_setting(screen->view->reader, "detail");
	double frames = (double)summary->lines;
	SCOPED struct buffer text = {0};
	buffer_printf(&text, "Measured with %s at ", timings[summary_timing(summary)]);
	buffer_add_text(&text, strcmp(setting, "auto") == 0 ? "auto detail (" : "");
	const char *separator = "";
	for (int detail = 0; detail < DETAIL_COUNT; detail++) {
		uint64_t used = summary->detail_frames[detail];
		if (used > 0) {
			buffer_printf(&text, "%s%s", separator, detail_names[detail]);
			separator = ", ";
		}
		if (used > 0 && used < summary->lines) {
			buffer_printf(&text, " %" PRIu64, used);
		}
	}
	buffer_add_text(&text, strcmp(setting, "auto") == 0 ? ")" : " detail");
	double cost = 100 * summary_overhead_share(summary);
	if (cost < MOST_OF_THE_TIME) {
		sheet_line(screen->sheet, NULL, "%s; profiling cost about %.1f%% of frame time.",
		           buffer_text(&text), cost);
	} else {
		sheet_line(screen->sheet, NULL, "%s; profiling cost most of the frame time.",
		           buffer_text(&text));
	}
	double floors_ms = summary->floor_ns / 1e6 * (double)summary->events / frames;
	if (summary->busy.cost.everywhere && summary->busy.cost.event_ns > 0) {
		sheet_line(screen->sheet, NULL,
		           "Up to %.4f ms for its own timing was taken off each event.",
		           summary->busy.cost.event_ns / 1e6);
	} else if (floors_ms > summary->gpu_time.mean / 10 && !summary->busy.any_flushed) {
		sheet_line(screen->sheet, NULL,
		           "Each event includes about %.4f ms of its own timing, %.3f ms a frame.",
		           summary->floor_ns / 1e6, floors_ms);
	}
	if (summary->calls > summary->events) {
		sheet_line(screen->sheet, NULL,
		           "To time every call, at a higher cost, record with GLPROF_DETAIL=call.");
	}
}

static void print_fixed_step(const struct screen *screen) {
	const struct steps *steps = &screen->summary->steps;
	const json_t *run = reader_run(screen->view->reader);
	SCOPED struct buffer text = {0};
	steps_add_setup(&text, run);
	if (text.count == 0) {
		return;
	}
	if (steps->held_ns >= NOTABLE_HOLD_NS) {
		buffer_printf(&text,
		              "; glprof held it up for %.1f s between frames, which no time here includes",
		              (double)steps->held_ns / 1e9);
	}
	sheet_line(screen->sheet, NULL, "The program's clock had a fixed step of %s.",
	           buffer_text(&text));
}

void print_all_figures(const struct screen *screen) {
	const struct view *view = screen->view;
	const struct memory *peak = &view_whole(view)->peak_memory;
	print_cpu_shares(screen);
	print_stalls(screen);
	print_histogram(screen);
	print_hitches(screen);
	if (view->summary->foreign) {
		return;
	}
	sheet_gap(screen->sheet);
	print_counts(screen);
	print_thread(screen);
	if (peak->resident_bytes > 0) {
		sheet_line(
		    screen->sheet, NULL,
		    "Peak memory: about %.1f MiB of GL objects; %.0f MiB resident, %.0f MiB virtual.",
		    (double)peak->gpu_bytes / MIB, (double)peak->resident_bytes / MIB,
		    (double)peak->virtual_bytes / MIB);
	}
	print_method(screen);
	print_fixed_step(screen);
	if (view_is_complete(view)) {
		sheet_line(screen->sheet, NULL, "Nothing was dropped.");
	}
}
