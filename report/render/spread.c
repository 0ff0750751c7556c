#include "report/render/spread.h"

#include <inttypes.h>

#include "report/format/json/value.h"
#include "report/render/screen.h"

static const struct {
	const char *key;
	int decimals;
} figures[SPREAD_FIGURES] = {{"fps", 1},   {"onePercentLowFps", 1}, {"medianMs", 3}, {"p99Ms", 3},
                             {"gpuMs", 3}, {"hitchCount", 0}};

static double relative_width(const struct distribution *values) {
	return values->median > 0 ? (values->max - values->min) / values->median : 0;
}

static void add_run(struct table *table, const struct run_figures *run) {
	table_cell(table, "%s", run->path);
	table_cell(table, "%" PRIu64, run->frames);
	for (int i = 0; i < SPREAD_FIGURES; i++) {
		table_cell(table, "%.*f", figures[i].decimals, run->values[i]);
	}
	table_cell(table, "%s", run->ending != ENDING_UNKNOWN ? ending_names[run->ending] : " ");
}

static void add_totals(struct table *table, const struct spread *spread, bool as_width) {
	table_cell(table, "%s", as_width ? "spread" : "median");
	table_cell(table, " ");
	for (int i = 0; i < SPREAD_FIGURES; i++) {
		if (as_width) {
			table_cell(table, "%.1f%%", 100 * relative_width(&spread->figures[i]));
		} else {
			table_cell(table, "%.*f", figures[i].decimals, spread->figures[i].median);
		}
	}
	table_cell(table, " ");
}

static void print_items(FILE *out, const struct spread *spread, bool colour) {
	struct table *table = table_create(
	    (const char *[]){"median ms", "lowest", "highest", "spread", "<costliest items", NULL});
	for (const struct item_spread *each = spread->items; each < spread->items + spread->item_count;
	     each++) {
		const struct rank_item *item = each->item;
		bool titled = title_adds_to(item->title, item->name);
		table_cell(table, "%.3f", each->ms.median);
		table_cell(table, "%.3f", each->ms.min);
		table_cell(table, "%.3f", each->ms.max);
		table_cell(table, "%.1f%%", 100 * relative_width(&each->ms));
		table_cell(table, "%s%s%s", item->name, titled ? ": " : "", titled ? item->title : "");
	}
	table_print(table, out, colour);
}

static void print_left_out(FILE *out, const struct spread *spread, const char *style) {
	for (size_t i = 0; i < spread->runs->count; i++) {
		const struct run_figures *run = &spread->runs->items[i];
		if (!runs_are_alike(run, spread->middle)) {
			print_line(out, style, "Left out: %s, which is %s.", run->path, run->kind);
		} else if (run->broken) {
			print_line(out, style, "Left out: %s, which %s.", run->path,
			           run->ending == ENDING_HANG ? "hung" : "crashed or was killed");
		}
	}
}

void spread_print(FILE *out, const struct spread *spread, bool colour) {
	const struct run_list *runs = spread->runs;
	size_t count = spread->figures[0].count;
	print_line(out, colour ? STYLE_BOLD : NULL, "%zu run%s of %s", count, count == 1 ? "" : "s",
	           spread->middle->kind);
	struct table *table =
	    table_create((const char *[]){"<run", "frames", "FPS", "1% low", "median ms", "p99 ms",
	                                  "GPU ms", "hitches", "<ending", NULL});
	for (size_t i = 0; i < runs->count; i++) {
		if (run_is_pooled(&runs->items[i], spread->middle)) {
			add_run(table, &runs->items[i]);
		}
	}
	add_totals(table, spread, false);
	add_totals(table, spread, true);
	table_print(table, out, colour);
	print_items(out, spread, colour);
	print_line(out, colour ? STYLE_FAINT : NULL,
	           "The spread is the highest less the lowest, as a share of the median.");
	print_left_out(out, spread, colour ? STYLE_YELLOW : NULL);
	fputc('\n', out);
	print_line(out, NULL, "The middle run, %s:", spread->middle->path);
}

static json_t *range_to_json(const struct distribution *values) {
	return json_pack("{so so so so}", "median", json_rounded(values->median), "lowest",
	                 json_rounded(values->min), "highest", json_rounded(values->max), "spread",
	                 json_rounded(relative_width(values)));
}

json_t *spread_to_json(const struct spread *spread) {
	json_t *runs = json_array();
	for (size_t i = 0; i < spread->runs->count; i++) {
		const struct run_figures *run = &spread->runs->items[i];
		json_t *row =
		    json_pack("{so sb so sI}", "file", json_text(run->path), "pooled",
		              run_is_pooled(run, spread->middle), "ending",
		              json_text(ending_names[run->ending]), "frames", (json_int_t)run->frames);
		for (int figure = 0; figure < SPREAD_FIGURES; figure++) {
			json_object_set_new(row, figures[figure].key, json_rounded(run->values[figure]));
		}
		json_array_append_new(runs, row);
	}
	json_t *items = json_array();
	for (size_t i = 0; i < spread->item_count; i++) {
		json_array_append_new(items,
		                      json_pack("{so so}", "name", json_text(spread->items[i].item->name),
		                                "meanMs", range_to_json(&spread->items[i].ms)));
	}
	json_t *ranges = json_pack("{so}", "items", items);
	for (int figure = 0; figure < SPREAD_FIGURES; figure++) {
		json_object_set_new(ranges, figures[figure].key, range_to_json(&spread->figures[figure]));
	}
	return json_pack("{so so}", "runs", runs, "spread", ranges);
}
