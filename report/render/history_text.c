#include <math.h>

#include "report/compare/trend.h"
#include "report/render/comparison.h"
#include "report/render/table.h"
#include "util/text.h"

#define MOST_ROWS 12

static void add_circumstances(struct buffer *out, const struct point *point) {
	ARRAY_EACH (tag, &point->first->tags) {
		if (strcmp(tag->key, "title") != 0) {
			buffer_printf(out, "%s=%s, ", tag->key, tag->value);
		}
	}
	buffer_add_text(out, or_empty(point->first->driver));
}

static void print_end(FILE *out, const char *word, const struct point *point) {
	SCOPED struct buffer text = {0};
	SCOPED struct buffer machine = {0};
	add_circumstances(&text, point);
	machine_add_text(&machine, point->first);
	print_line(out, NULL, "  %-4s %.*s: %s%s%s", word, DATE_LENGTH, point->first->started,
	           buffer_text(&text), machine.count > 0 ? "; " : "", buffer_text(&machine));
}

/* Findings between the same two points are one. Returns false for all but the first of them. */
static bool add_sizes(struct buffer *out, const struct finding_list *findings,
                      const struct trend_finding *own) {
	ARRAY_EACH (each, findings) {
		if (each->before == own->before && each->after == own->after) {
			if (each < own) {
				return false;
			}
			buffer_printf(out, "%s%+.1f%% in %s", each > own ? "; " : "", 100 * each->change,
			              trend_title(each->figure));
		}
	}
	return true;
}

static void print_findings(FILE *out, const struct finding_list *findings, const char *kind) {
	ARRAY_EACH (finding, findings) {
		SCOPED struct buffer sizes = {0};
		if (!add_sizes(&sizes, findings, finding)) {
			continue;
		}
		fputc('\n', out);
		print_line(out, finding->change > 0 ? STYLE_RED : STYLE_GREEN, "%s of %s", kind,
		           buffer_text(&sizes));
		print_end(out, "from", finding->before);
		print_end(out, "to", finding->after);
		if (finding->culprit != NULL) {
			print_line(out, NULL, "  item: %s", finding->culprit);
		}
		for (size_t j = 0; j < finding->changes.count; j++) {
			SCOPED struct buffer text = {0};
			change_add_text(&text, &finding->changes.items[j]);
			print_line(out, NULL, "  changed: %s", buffer_text(&text));
		}
	}
}

static void print_points(FILE *out, const struct series *series) {
	size_t count = series->points.count;
	size_t rows = count < MOST_ROWS ? count : MOST_ROWS;
	struct table *table = table_create(
	    (const char *[]){"<date", "runs", "<frames", "GPU ms", "median ms", "p99 ms", "<", NULL});
	for (size_t row = 0; row < rows; row++) {
		const struct point *point =
		    &series->points.items[rows > 1 ? row * (count - 1) / (rows - 1) : 0];
		SCOPED struct buffer text = {0};
		table_cell(table, "%.*s", DATE_LENGTH, point->first->started);
		table_cell(table, "%zu", point->pool.runs.count);
		runs_add_frames(&text, &point->pool.runs);
		table_cell(table, "%s", buffer_text(&text));
		buffer_clear(&text);
		add_circumstances(&text, point);
		for (int metric = METRIC_GPU; metric < METRIC_COUNT; metric++) {
			if (isnan(point->values[metric])) {
				table_cell(table, "-");
			} else {
				bool at_most = metric == METRIC_GPU && point->first->at_most;
				table_cell(table, "%s%.3f", at_most ? "at most " : "", point->values[metric]);
			}
		}
		table_cell(table, "%s", buffer_text(&text));
	}
	table_print(table, out);
}

static void print_left_out(FILE *out, const struct run_list *runs, const char *kind) {
	if (runs->count > 0) {
		print_line(out, STYLE_RED, "Warning: runs %s are left out: %zu, the last on %.*s.", kind,
		           runs->count, DATE_LENGTH, runs->items[runs->count - 1].started);
	}
}

void history_print(FILE *out, const struct history *history) {
	for (size_t i = 0; i < history->series.count; i++) {
		const struct series *series = &history->series.items[i];
		fputs(i > 0 ? "\n" : "", out);
		print_line(out, STYLE_BOLD, "%s%s%s on %.*s", series->title,
		           or_empty(series->variant)[0] != '\0' ? ", " : "", or_empty(series->variant),
		           series->gpu_length, series->gpu);
		print_line(out, NULL, "Points: %zu%s; %s timing at %s detail", series->points.count,
		           series->points.count > MOST_ROWS ? ", shown evenly spaced" : "", series->timing,
		           series->detail);
		print_points(out, series);
		print_findings(out, &series->steps, "Step");
		print_findings(out, &series->creeps, "Creep");
		if (series->steps.count + series->creeps.count == 0) {
			fputs(series->points.count < FEWEST_TREND_POINTS
			          ? "\nToo few points to show a step or creep.\n"
			          : "\nNo step and no creep.\n",
			      out);
		}
		print_findings(out, &series->warnings, "Warning: the last night has a jump");
		print_left_out(out, &series->broken, "that crashed or hung");
		print_left_out(out, &series->throttled, "on a throttled machine");
	}
}
