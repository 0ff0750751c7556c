#include "report/render/table.h"

#include <libsmartcols.h>
#include <stdarg.h>
#include <unistd.h>
#include <wchar.h>

#include "report/render/markdown.h"
#include "util/text.h"

struct table {
	struct buffer headings, cells; /* each ended by a NUL */
	size_t columns;
};

bool wants_colour(FILE *out) {
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	return isatty(fileno(out)) && (no_colour == NULL || no_colour[0] == '\0') &&
	       (terminal == NULL || strcmp(terminal, "dumb") != 0);
}

/* libsmartcols pads forever after a character whose width the locale does not know. */
static void replace_widthless(struct buffer *text) {
	size_t kept = 0;
	for (size_t at = 0; at < text->count;) {
		wchar_t character;
		size_t size = mbrtowc(&character, text->items + at, text->count - at, &(mbstate_t){0});
		bool decoded = size > 0 && size <= text->count - at;
		size = decoded ? size : 1;
		if (decoded && wcwidth(character) >= 0) {
			memmove(text->items + kept, text->items + at, size);
			kept += size;
		} else {
			text->items[kept++] = '?';
		}
		at += size;
	}
	text->count = kept;
}

struct table *table_create(const char *const *headings) {
	struct table *table = xcalloc(1, sizeof(*table));
	for (; *headings != NULL; headings++, table->columns++) {
		buffer_add(&table->headings, *headings, strlen(*headings) + 1);
	}
	return table;
}

void table_cell(struct table *table, const char *format, ...) {
	SCOPED struct buffer text = {0};
	va_list args;
	va_start(args, format);
	text_format_printable(&text, format, args);
	va_end(args);
	replace_widthless(&text);
	buffer_add(&table->cells, buffer_text(&text), text.count + 1);
}

/* Returns its lines, with the columns aligned; or NULL. The caller frees them. */
static char *lay_out(const struct table *table, bool as_markdown) {
	struct libscols_table *layout = memory_checked(scols_new_table());
	scols_table_set_column_separator(layout, as_markdown ? " | " : "  ");
	scols_table_set_termforce(layout, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noencoding(layout, true);
	BUFFER_EACH_STRING (heading, &table->headings) {
		bool left = *heading == '<';
		scols_table_new_column(layout, heading + left, 0, left ? 0 : SCOLS_FL_RIGHT);
	}
	struct libscols_line *row = NULL;
	size_t filled = 0;
	if (as_markdown) {
		row = memory_checked(scols_table_new_line(layout, NULL));
		BUFFER_EACH_STRING (heading, &table->headings) {
			scols_line_set_data(row, filled++, *heading == '<' ? "---" : "--:");
		}
	}
	SCOPED struct buffer text = {0};
	BUFFER_EACH_STRING (cell, &table->cells) {
		size_t column = filled++ % table->columns;
		row = column == 0 ? memory_checked(scols_table_new_line(layout, NULL)) : row;
		buffer_clear(&text);
		(as_markdown ? markdown_add_text : buffer_add_text)(&text, cell);
		scols_line_set_data(row, column, buffer_text(&text));
	}
	char *lines = NULL;
	scols_print_table_to_string(layout, &lines);
	scols_unref_table(layout);
	return lines;
}

void sheet_table(struct sheet sheet, struct table *table) {
	SCOPED char *text = table->cells.count > 0 ? lay_out(table, sheet.is_markdown) : NULL;
	fputs(text != NULL ? "\n" : "", sheet.out);
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
		int length = (int)strlen(line);
		while (length > 0 && line[length - 1] == ' ') {
			length--;
		}
		print_line(sheet.out, line == text && !sheet.is_markdown ? STYLE_BOLD : NULL,
		           sheet.is_markdown ? "| %.*s |" : "%.*s", length, line);
	}
	array_finish(&table->headings);
	array_finish(&table->cells);
	free(table);
}

static void print_styled(FILE *out, const char *style, const char *text) {
	if (style != NULL && wants_colour(out)) {
		fprintf(out, "\033[%sm%s\033[0m\n", style, text);
	} else {
		fprintf(out, "%s\n", text);
	}
}

void sheet_line(struct sheet sheet, const char *style, const char *format, ...) {
	SCOPED struct buffer text = {0};
	SCOPED struct buffer inert = {0};
	va_list args;
	va_start(args, format);
	text_format_printable(&text, format, args);
	va_end(args);
	if (sheet.is_markdown) {
		markdown_add_paragraph(&inert, buffer_text(&text));
		fprintf(sheet.out, "\n%s\n", buffer_text(&inert));
	} else {
		print_styled(sheet.out, style, buffer_text(&text));
	}
}

void sheet_title(struct sheet sheet, const char *style, const char *text) {
	if (sheet.is_markdown) {
		SCOPED struct buffer inert = {0};
		markdown_add_text(&inert, text);
		fprintf(sheet.out, "### %s\n", buffer_text(&inert));
	} else {
		print_line(sheet.out, style, "%s", text);
	}
}

void sheet_gap(struct sheet sheet) {
	fputs(sheet.is_markdown ? "" : "\n", sheet.out);
}

/* Nothing can break out of an indented block. */
void sheet_code(struct sheet sheet, const char *heading, const char *text) {
	SCOPED char *copy = xstrdup(text);
	fprintf(sheet.out, "\n%s\n\n", heading);
	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
		for (char *blank = line; (blank = strpbrk(blank, "\t\r")) != NULL;) {
			*blank = ' ';
		}
		print_line(sheet.out, NULL, "    %s", line);
	}
}
