
#include <inttypes.h>

#include "report/format/json/value.h"
#include "report/render/screen.h"
#include "report/render/summary.h"
#include "util/text.h"

static const struct {
	const char *key;
	int decimals;
} figures[SPREAD_FIGURES] = {{"fps", 1},   {"onePercentLowFps", 1}, {"medianMs", 3}, {"p99Ms", 3},
                             {"gpuMs", 3}, {"hitchCount", 0}};

static double relative_width(struct distribution values) {
	return values.median > 0 ? (values.max - values.min) / values.median : 0;
}

/* The costliest items of the middle run; then NULL. */
static const struct rank_item *item_at(const struct view *view, size_t place) {
	const struct ranking *ranking = &view->summary->rankings[view->by];
	return place < ranking->items.count && place < SPREAD_ITEMS &&
	               ranking->items.items[place].ns > 0
	           ? &ranking->items.items[place]
	           : NULL;
}

static void print_runs(struct sheet sheet, const struct spread *spread) {
	struct table *table =
	    table_create((const char *[]){"<run", "frames", "FPS", "1% low", "median ms", "p99 ms",
	                                  "GPU ms", "hitches", "<ending", NULL});
	ARRAY_EACH (run, &spread->pool.runs) {
		table_cell(table, "%s", run->file);
		table_cell(table, "%" PRIu64 "-%" PRIu64, run->selection.first, run->selection.last);
		for (int i = 0; i < SPREAD_FIGURES; i++) {
			table_cell(table, "%.*f", figures[i].decimals, spread_figure_of(run, i));
		}
		table_cell(table, "%s ", or_empty(ending_names[run->ending.kind]));
	}
	for (int as_width = 0; as_width < 2; as_width++) {
		table_cell(table, "%s", as_width ? "spread" : "mean");
		table_cell(table, " ");
		for (int i = 0; i < SPREAD_FIGURES; i++) {
			struct distribution values = spread_of_figure(spread, i);
			table_cell(table, "%.*f%s", as_width ? 1 : figures[i].decimals,
			           as_width ? 100 * relative_width(values) : values.mean, as_width ? "%" : "");
		}
		table_cell(table, " ");
	}
	sheet_table(sheet, table);
}

static void print_items(struct sheet sheet, const struct spread *spread, const struct view *view) {
	struct table *table = table_create(
	    (const char *[]){"mean ms", "lowest", "highest", "spread", "<costliest items", NULL});
	const struct rank_item *item;
	for (size_t i = 0; (item = item_at(view, i)) != NULL; i++) {
		struct distribution ms = spread_of_item(spread, view->by, item->name);
		SCOPED struct buffer name = {0};
		item_add_name(&name, item_name_of(view, item));
		table_cell(table, "%.3f", ms.mean);
		table_cell(table, "%.3f", ms.min);
		table_cell(table, "%.3f", ms.max);
		table_cell(table, "%.1f%%", 100 * relative_width(ms));
		table_cell(table, "%s", buffer_text(&name));
	}
	sheet_table(sheet, table);
}

void spread_print(struct sheet sheet, const struct spread *spread, const struct view *view,
                  bool with_items) {
	size_t count = spread->pool.runs.count;
	sheet_gap(sheet);
	sheet_line(sheet, NULL, "That is %s, %s of %zu run%s with %s timing at %s detail.",
	           spread->middle->file, count > 1 ? "the middle one" : "the only one", count,
	           plural(count), timing_names[summary_timing(view->summary)], spread->middle->detail);
	print_runs(sheet, spread);
	if (with_items) {
		print_items(sheet, spread, view);
	}
	sheet_line(sheet, STYLE_FAINT,
	           "The spread is the highest less the lowest, as a share of the median.");
	BUFFER_EACH_STRING (sentence, &spread->left_out) {
		sheet_line(sheet, STYLE_YELLOW, "%s.", sentence);
	}
	if (spread->parting.runs > count) {
		sheet_line(sheet, NULL,
		           "A run that is left out of the times still shows whether the frames repeat.");
	}
	parting_print(sheet, &spread->parting);
}

static json_t *range_to_json(struct distribution values) {
	return json_pack("{so so so so so}", "mean", json_rounded(values.mean), "median",
	                 json_rounded(values.median), "lowest", json_rounded(values.min), "highest",
	                 json_rounded(values.max), "spread", json_rounded(relative_width(values)));
}

json_t *spread_to_json(const struct spread *spread, const struct view *view) {
	json_t *runs = json_array();
	ARRAY_EACH (run, spread->runs) {
		bool pooled = false;
		ARRAY_EACH (kept, &spread->pool.runs) {
			pooled |= kept->file == run->file;
		}
		json_t *row = json_pack("{so sb so so so}", "file", json_text(run->file), "pooled", pooled,
		                        "ending", json_text(ending_names[run->ending.kind]), "frames",
		                        json_count(run->counted_frames), "selection",
		                        selection_to_json(&run->selection, run->counted_frames));
		for (int figure = 0; figure < SPREAD_FIGURES; figure++) {
			json_object_set_new(row, figures[figure].key,
			                    json_rounded(spread_figure_of(run, figure)));
		}
		json_array_append_new(runs, row);
	}
	json_t *items = json_array();
	const struct rank_item *item;
	for (size_t i = 0; (item = item_at(view, i)) != NULL; i++) {
		json_append(items, "{so so}", "name", json_text(item->name), "meanMs",
		            range_to_json(spread_of_item(spread, view->by, item->name)));
	}
	json_t *ranges = json_pack("{so}", "items", items);
	for (int figure = 0; figure < SPREAD_FIGURES; figure++) {
		json_object_set_new(ranges, figures[figure].key,
		                    range_to_json(spread_of_figure(spread, figure)));
	}
	json_t *json = json_pack("{so so}", "runs", runs, "spread", ranges);
	json_object_update_new(json, parting_to_json(&spread->parting));
	return json;
}
