#include <inttypes.h>

#include "report/render/hitch_text.h"
#include "report/render/summary.h"
#include "report/render/table.h"
#include "util/path.h"

#define BAR_WIDTH 32
#define MOST_HITCHES 5
#define MOST_STALLS 4
#define MOST_OF_THE_TIME 75 /* percent; above it the estimate has no digit to trust */
#define MIB (1024.0 * 1024.0)

struct screen {
	FILE *out;
	const struct view *view;
	const struct summary *summary;
	bool colour;
};

static const char *styled(const struct screen *screen, const char *style) {
	return screen->colour ? style : NULL;
}

static const char *plural(uint64_t count) {
	return count == 1 ? "" : "s";
}

static double percent(double part, double whole) {
	return whole > 0 ? 100 * part / whole : 0;
}

static void print_headline(const struct screen *screen) {
	static const char *const verdicts[BOUND_COUNT] = {"CPU-bound", "GPU-bound", "Vsync-bound"};
	const struct summary *summary = screen->summary;
	const struct distribution *times = &summary->frame_time;
	print_line(screen->out, styled(screen, STYLE_BOLD), "%s on %s", summary->source,
	           summary->gpu[0] != '\0' ? summary->gpu : "an unknown GPU");
	struct buffer text = {0};
	uint64_t shown = summary->rows.count - summary->background_frames;
	buffer_printf(&text, "%" PRIu64 " frame%s", shown, plural(shown));
	if (summary->skipped > 0) {
		buffer_printf(&text, " after %" PRIu64 " skipped", summary->skipped);
	}
	if (summary->contexts > 1) {
		buffer_printf(&text, " in %zu contexts", summary->contexts);
	}
	if (times->mean > 0) {
		buffer_printf(&text, ", %.1f s: %.1f FPS, 1%% low %.1f FPS",
		              times->mean * (double)times->count / 1000, 1000 / times->mean,
		              1000 / times->worst_mean);
	}
	print_line(screen->out, NULL, "%s", buffer_text(&text));
	double shares[BOUND_COUNT];
	enum bound verdict = pacing_verdict(&summary->pacing, shares);
	if (verdict != BOUND_COUNT) {
		buffer_clear(&text);
		buffer_printf(&text, "%s in %.0f%% of frames", verdicts[verdict], 100 * shares[verdict]);
		for (int other = 0; other < BOUND_COUNT; other++) {
			if (other != (int)verdict && shares[other] >= 0.005) {
				buffer_printf(&text, "; %s in %.0f%%", verdicts[other], 100 * shares[other]);
			}
		}
		print_line(screen->out, styled(screen, STYLE_BOLD_CYAN), "%s", buffer_text(&text));
	}
	array_finish(&text);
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
	double frames = (double)(summary->rows.count - summary->background_frames);
	struct table *table = table_create(
	    (const char *[]){"<ms a frame", "mean", "median", "p95", "p99", "share", "calls", NULL});
	for (int category = 0; summary->gpu_time.count > 0 && category <= CATEGORY_COUNT; category++) {
		bool total = category == CATEGORY_COUNT;
		const struct distribution *times =
		    total ? &summary->gpu_time : &summary->categories[category];
		add_times(table, total ? "GPU total" : category_names[category], times);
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
}

static void add_item_name(const struct screen *screen, struct buffer *out,
                          const struct rank_item *item) {
	buffer_add_text(out, item->name);
	if (screen->view->by == KEY_PROGRAM && strcmp(item->name, RANK_NONE) == 0 &&
	    !screen->summary->foreign) {
		buffer_add_text(out, " clears, copies and barriers");
	}
	if (item->label != NULL) {
		buffer_printf(out, " \"%s\"", item->label);
	}
	struct symbol symbol = view_symbol(screen->view, screen->view->by, item);
	if (symbol.function != NULL) {
		buffer_printf(out, " in %s", symbol.function);
	}
	if (symbol.file != NULL) {
		buffer_printf(out, " (%s:%d)", path_name(symbol.file), symbol.line);
	}
}

/* Returns whether its time is an estimate. */
static bool add_item(const struct screen *screen, struct table *table, const struct rank_item *item,
                     const char *name) {
	double frames = view_ranked_frames(screen->view);
	double mean_ms = item->ns / 1e6 / frames;
	bool estimated = item->estimated_ns > item->ns / 100 || item->samples > 0;
	table_cell(table, "%s%.3f", estimated ? "~" : "", mean_ms);
	table_cell(table, "%.1f%%", percent(mean_ms, screen->summary->gpu_time.mean));
	table_cell(table, "%.1f", item->calls / frames);
	table_cell(table, "%s", name);
	return estimated;
}

static void print_ranking(const struct screen *screen) {
	const struct view *view = screen->view;
	const struct ranking *ranking = &screen->summary->rankings[view->by];
	char heading[32];
	snprintf(heading, sizeof(heading), "<costliest %ss", key_names[view->by]);
	struct table *table =
	    table_create((const char *[]){"ms a frame", "share", "calls", heading, NULL});
	struct buffer name = {0};
	struct rank_item rest = {0};
	bool any_estimate = false;
	bool any_merged = false;
	for (size_t i = 0; i < ranking->items.count; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		if (i < view->top) {
			add_item_name(screen, &name, item);
			any_estimate |= add_item(screen, table, item, buffer_text(&name));
			any_merged |= strcmp(item->name, RANK_MERGED) == 0;
			buffer_clear(&name);
		} else {
			rest.ns += item->ns;
			rest.calls += item->calls;
			rest.estimated_ns += item->estimated_ns;
		}
	}
	if (rest.calls > 0) {
		buffer_printf(&name, "%zu more", ranking->items.count - view->top);
		any_estimate |= add_item(screen, table, &rest, buffer_text(&name));
	}
	array_finish(&name);
	table_print(table, screen->out, screen->colour);
	if (any_estimate) {
		print_line(screen->out, styled(screen, STYLE_FAINT),
		           "~ estimated: merged runs are shared out by the calls sampled from them");
	}
	if (any_merged) {
		print_line(screen->out, styled(screen, STYLE_FAINT),
		           RANK_MERGED " are runs with more than one %s, and no samples to tell them apart",
		           key_names[view->by]);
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
	                   summary->stalls.items[i].ns >= summary->frame_ns / 100;
	     i++) {
		const struct stall_total *stall = &summary->stalls.items[i];
		table_cell(table, "%.3f", stall->ns / 1e6 / (double)summary->rows.count);
		table_cell(table, "%.3f", to_ms(stall->longest_ns));
		table_cell(table, "%.1f", stall->calls / (double)summary->rows.count);
		table_cell(table, "%s (%s)", stall->name, stall_kind_names[stall->kind]);
	}
	table_print(table, screen->out, screen->colour);
}

static void print_method(const struct screen *screen) {
	static const char *const timings[TIMING_COUNT] = {"async timing", "sync timing",
	                                                  "no GPU timer"};
	const struct summary *summary = screen->summary;
	const char *setting = view_setting(screen->view, "detail");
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
	double cost = percent(summary->overhead_ns, summary->frame_ns);
	if (cost < MOST_OF_THE_TIME) {
		print_line(screen->out, NULL, "%s; profiling cost about %.1f%% of frame time.",
		           buffer_text(&text), cost);
	} else {
		print_line(screen->out, NULL, "%s; profiling cost most of the frame time.",
		           buffer_text(&text));
	}
	array_finish(&text);
	double floors_ms = summary->floor_ns / 1e6 * (double)summary->events / frames;
	if (floors_ms > summary->gpu_time.mean / 10) {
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
	const struct summary *summary = screen->summary;
	struct reader_status status = reader_status(screen->view->reader);
	const char *style = styled(screen, STYLE_YELLOW);
	uint64_t untimed = summary->timing_frames[TIMING_NONE];
	if (summary->dropped + summary->lost_frames > 0) {
		print_line(screen->out, style,
		           "Dropped: %" PRIu64 " call%s, and %" PRIu64 " whole frame%s lost.",
		           summary->dropped, plural(summary->dropped), summary->lost_frames,
		           plural(summary->lost_frames));
	} else {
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
	const struct memory *peak = &view->summary->peak_memory;
	print_headline(&screen);
	print_categories(&screen);
	print_ranking(&screen);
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
}
