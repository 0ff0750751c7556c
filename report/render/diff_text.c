#include "report/json/value.h"
#include "report/render/comparison.h"
#include "report/render/table.h"
#include "util/text.h"

#define COLUMNS 6

/* Text and Markdown say the same, and differ only in how a line and a table look. */
struct sheet {
	FILE *out;
	bool markdown, colour;
	struct table *table;
};

static void print_markdown(FILE *out, const char *text) {
	struct buffer inert = {0};
	text_add_markup(&inert, text, "<>&\\`*_[]|~!#@$");
	fputs(buffer_text(&inert), out);
	array_finish(&inert);
}

static void print_sentence(const struct sheet *sheet, const char *style, struct buffer *text) {
	if (sheet->markdown) {
		fputs(style != NULL ? "### " : "\n", sheet->out);
		print_markdown(sheet->out, buffer_text(text));
		fputc('\n', sheet->out);
	} else {
		print_line(sheet->out, sheet->colour ? style : NULL, "%s", buffer_text(text));
	}
	buffer_clear(text);
}

static void add_row(struct sheet *sheet, const char *const cells[COLUMNS]) {
	for (int i = 0; i < COLUMNS; i++) {
		if (sheet->markdown) {
			fputs("| ", sheet->out);
			print_markdown(sheet->out, cells[i]);
			fputs(i + 1 < COLUMNS ? " " : " |\n", sheet->out);
		} else {
			table_cell(sheet->table, "%s", cells[i]);
		}
	}
}

static void add_name(struct buffer *out, const json_t *row) {
	buffer_add_text(out, text_at(row, text_at(row, "title")[0] != '\0' ? "title" : "name"));
	if (text_at(row, "label")[0] != '\0') {
		buffer_printf(out, " \"%s\"", text_at(row, "label"));
	}
	if (text_at(row, "function")[0] != '\0') {
		buffer_printf(out, " in %s", text_at(row, "function"));
	}
}

static const char *remark_on(const json_t *row) {
	const char *status = text_at(row, "status");
	if (strcmp(status, "kept") == 0) {
		return json_is_true(json_object_get(row, "significant")) ? "" : "within noise";
	}
	return status[0] != '\0' ? status : text_at(row, "verdict");
}

static void print_rows(struct sheet *sheet, const char *heading, const json_t *rows) {
	char first[32];
	snprintf(first, sizeof(first), "<%s", heading);
	if (json_array_size(rows) == 0) {
		return;
	}
	if (sheet->markdown) {
		fprintf(sheet->out,
		        "\n| %s | base ms | new ms | change | interval | |\n|---|--:|--:|--:|--:|---|\n",
		        heading);
	} else {
		sheet->table = table_create(
		    (const char *[]){first, "base ms", "new ms", "change", "interval", "<", NULL});
	}
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		struct buffer name = {0};
		char figures[4][48] = {""};
		add_name(&name, row);
		snprintf(figures[0], sizeof(figures[0]), "%.3f", number_at(row, "baseMs"));
		snprintf(figures[1], sizeof(figures[1]), "%.3f", number_at(row, "newMs"));
		if (json_is_number(json_object_get(row, "change"))) {
			snprintf(figures[2], sizeof(figures[2]), "%+.1f%%", 100 * number_at(row, "change"));
			snprintf(figures[3], sizeof(figures[3]), "%+.1f to %+.1f%%",
			         100 * number_at(row, "low"), 100 * number_at(row, "high"));
		}
		add_row(sheet, (const char *[]){buffer_text(&name), figures[0], figures[1], figures[2],
		                                figures[3], remark_on(row)});
		array_finish(&name);
	}
	table_print(sheet->table, sheet->out, sheet->colour);
	sheet->table = NULL;
}

void diff_add_limit(struct buffer *out, const json_t *limit) {
	buffer_printf(out, "%s at most %g ms: %s", text_at(limit, "title"), number_at(limit, "limitMs"),
	              json_is_true(json_object_get(limit, "kept")) ? "kept" : "BROKEN");
	if (json_is_number(json_object_get(limit, "newMs"))) {
		buffer_printf(out, ", at %.3f ms", number_at(limit, "newMs"));
	} else {
		buffer_add_text(out, ", since the new runs have no such figure");
	}
}

static void print_sheet(struct sheet *sheet, const json_t *diff) {
	struct buffer text = {0};
	const json_t *new = json_object_get(diff, "new");
	const char *verdict = text_at(diff, "verdict");
	buffer_printf(&text, "%s%s%s", text_at(new, "source"),
	              text_at(new, "source")[0] != '\0' ? ": " : "", verdict);
	print_sentence(sheet, strcmp(verdict, "regression") == 0 ? STYLE_BOLD_RED : STYLE_BOLD, &text);
	buffer_printf(&text, "Runs: %g base, %g new. Threshold %g%%; %g%% confidence intervals.",
	              number_at(json_object_get(diff, "base"), "runs"), number_at(new, "runs"),
	              100 * number_at(diff, "threshold"), 100 * number_at(diff, "confidence"));
	print_sentence(sheet, NULL, &text);
	size_t index;
	json_t *entry;
	json_array_foreach (json_object_get(diff, "limits"), index, entry) {
		buffer_add_text(&text, "Limit: ");
		diff_add_limit(&text, entry);
		print_sentence(sheet, NULL, &text);
	}
	json_array_foreach (json_object_get(diff, "notes"), index, entry) {
		buffer_printf(&text, "Note: %s.", json_string_value(entry));
		print_sentence(sheet, NULL, &text);
	}
	array_finish(&text);
	print_rows(sheet, "a frame", json_object_get(diff, "metrics"));
	const char *key;
	json_object_foreach (json_object_get(diff, "culprits"), key, entry) {
		print_rows(sheet, key, entry);
	}
}

void diff_print_text(FILE *out, const json_t *diff, bool colour) {
	print_sheet(&(struct sheet){.out = out, .colour = colour}, diff);
}

void diff_print_markdown(FILE *out, const json_t *diff) {
	print_sheet(&(struct sheet){.out = out, .markdown = true}, diff);
}
