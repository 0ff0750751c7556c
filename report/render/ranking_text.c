#include <math.h>

#include "report/render/screen.h"

static void add_item(const struct screen *screen, struct table *table, const struct rank_item *item,
                     bool with_interval, const char *name) {
	double frames = summary_ranked_frames(screen->view->summary);
	double mean_ms = item->ns / 1e6 / frames;
	bool exact = screen->summary->rankings[screen->view->by].counts_are_exact;
	table_cell(table, "%s%.3f", item_is_estimate(item) ? "~" : "", mean_ms);
	if (with_interval && item_has_interval(item)) {
		table_cell(table, "%.3f-%.3f", item->low_ns / 1e6 / frames, item->high_ns / 1e6 / frames);
	} else if (with_interval) {
		table_cell(table, " ");
	}
	table_cell(table, "%.1f%%", percent(mean_ms, screen->summary->gpu_time.mean));
	table_cell(table, "%s%.1f", exact || !item_is_estimate(item) ? "" : "~", item->calls / frames);
	table_cell(table, "%s", name);
}

static void print_table(const struct screen *screen, size_t shown, bool with_intervals) {
	const struct ranking *ranking = &screen->summary->rankings[screen->view->by];
	char heading[64] = "<passes, in frame order";
	if (!screen->view->as_passes) {
		snprintf(heading, sizeof(heading), "<costliest %ss",
		         screen->view->by == KEY_PROGRAM
		             ? "item"
		             : view_key_name(screen->view, (char[KEY_NAME_SIZE]){0}));
	}
	struct table *table = table_create(
	    with_intervals ? (const char *[]){"place", "ms a frame", "95% interval", "share", "calls",
	                                      heading, NULL}
	                   : (const char *[]){"ms a frame", "share", "calls", heading, NULL});
	SCOPED struct buffer name = {0};
	for (size_t place = 0; place < shown; place++) {
		size_t i = view_listed(screen->view, screen->view->by, place);
		if (with_intervals) {
			table_cell(table, "%zu", ranking_place(ranking, i));
		}
		item_add_name(&name, item_name_of(screen->view, &ranking->items.items[i]));
		add_item(screen, table, &ranking->items.items[i], with_intervals, buffer_text(&name));
		buffer_clear(&name);
	}
	struct rank_item rest = {0};
	for (size_t i = shown; i < ranking->items.count; i++) {
		rest.ns += ranking->items.items[i].ns;
		rest.calls += ranking->items.items[i].calls;
		rest.estimated_ns += ranking->items.items[i].estimated_ns;
	}
	if (rest.calls > 0) {
		if (with_intervals) {
			table_cell(table, " ");
		}
		buffer_printf(&name, "%zu more", ranking->items.count - shown);
		add_item(screen, table, &rest, with_intervals, buffer_text(&name));
	}
	if (with_intervals && fabs(ranking->unexplained_ns) > screen->summary->busy.total_ns / 100) {
		double mean_ms = ranking->unexplained_ns / 1e6 / summary_ranked_frames(screen->summary);
		table_cell(table, " ");
		table_cell(table, "%.3f", mean_ms);
		table_cell(table, " ");
		table_cell(table, "%.1f%%", percent(mean_ms, screen->summary->gpu_time.mean));
		table_cell(table, " ");
		table_cell(table, "unexplained: the total, less all of these");
	}
	sheet_table(screen->sheet, table);
}

void print_ranking(const struct screen *screen) {
	const struct view *view = screen->view;
	const struct ranking *ranking = &screen->summary->rankings[view->by];
	size_t shown = ranking->items.count < view->top ? ranking->items.count : view->top;
	bool any_estimate = false;
	bool any_interval = false;
	bool any_merged = false;
	for (size_t i = 0; i < shown; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		any_estimate |= item_is_estimate(item);
		any_interval |= item_has_interval(item);
		any_merged |= item->kind == ITEM_MERGED;
	}
	print_table(screen, shown, any_interval);
	if (any_estimate) {
		sheet_line(screen->sheet, STYLE_FAINT,
		           "~ estimated from samples. Items with the same place cannot be told apart.");
	}
	if (any_estimate && screen->summary->lending_runs > 0) {
		sheet_line(screen->sheet, STYLE_FAINT, "The samples are those of %zu runs.",
		           screen->summary->lending_runs + 1);
	}
	if (any_merged) {
		sheet_line(screen->sheet, STYLE_FAINT,
		           RANK_MERGED " are runs with more than one %s, and no samples to tell them apart",
		           view_key_name(view, (char[KEY_NAME_SIZE]){0}));
	}
}
