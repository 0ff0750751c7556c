#include "report/compare/digest.h"
#include "report/render/comparison.h"
#include "report/render/table.h"

#define MOST_ROWS 12

static void add_circumstances(struct buffer *out, const json_t *point) {
	const char *key;
	json_t *value;
	json_object_foreach (json_object_get(point, "tags"), key, value) {
		if (strcmp(key, "title") != 0) {
			buffer_printf(out, "%s=%s, ", key,
			              json_is_string(value) ? json_string_value(value) : "");
		}
	}
	buffer_add_text(out, text_at(point, "driver"));
}

static void print_findings(FILE *out, const json_t *findings, const char *kind, bool colour) {
	size_t index;
	json_t *finding;
	json_array_foreach (findings, index, finding) {
		double change = number_at(finding, "change");
		fputc('\n', out);
		const char *style = change > 0 ? STYLE_RED : STYLE_GREEN;
		print_line(out, colour ? style : NULL, "%s of %+.1f%% in %s", kind, 100 * change,
		           text_at(finding, "title"));
		for (int after = 0; after < 2; after++) {
			const json_t *point = json_object_get(finding, after ? "after" : "before");
			struct buffer text = {0};
			add_circumstances(&text, point);
			print_line(out, NULL, "  %s %s: %s", after ? "to  " : "from", text_at(point, "date"),
			           buffer_text(&text));
			array_finish(&text);
		}
	}
}

static void print_points(FILE *out, const json_t *points, bool colour) {
	size_t count = json_array_size(points);
	size_t rows = count < MOST_ROWS ? count : MOST_ROWS;
	struct table *table =
	    table_create((const char *[]){"<date", "runs", "GPU ms", "median ms", "p99 ms", "<", NULL});
	for (size_t row = 0; row < rows; row++) {
		const json_t *point = json_array_get(points, rows > 1 ? row * (count - 1) / (rows - 1) : 0);
		struct buffer text = {0};
		add_circumstances(&text, point);
		table_cell(table, "%s", text_at(point, "date"));
		table_cell(table, "%g", number_at(point, "runs"));
		for (int metric = METRIC_GPU; metric < METRIC_COUNT; metric++) {
			if (json_is_number(json_object_get(point, metric_names[metric]))) {
				table_cell(table, "%.3f", number_at(point, metric_names[metric]));
			} else {
				table_cell(table, "-");
			}
		}
		table_cell(table, "%s", buffer_text(&text));
		array_finish(&text);
	}
	table_print(table, out, colour);
}

void history_print(FILE *out, const json_t *history, bool colour) {
	size_t index;
	json_t *series;
	json_array_foreach (json_object_get(history, "series"), index, series) {
		const json_t *points = json_object_get(series, "points");
		const json_t *steps = json_object_get(series, "steps");
		const json_t *creeps = json_object_get(series, "creeps");
		fputs(index > 0 ? "\n" : "", out);
		print_line(out, colour ? STYLE_BOLD : NULL, "%s on %s", text_at(series, "title"),
		           text_at(series, "gpu"));
		print_line(out, NULL, "Points: %zu%s; %s timing at %s detail", json_array_size(points),
		           json_array_size(points) > MOST_ROWS ? ", shown evenly spaced" : "",
		           text_at(series, "timing"), text_at(series, "detail"));
		print_points(out, points, colour);
		print_findings(out, steps, "Step", colour);
		print_findings(out, creeps, "Creep", colour);
		if (json_array_size(steps) + json_array_size(creeps) == 0) {
			fputs("\nNo step and no creep.\n", out);
		}
	}
}
