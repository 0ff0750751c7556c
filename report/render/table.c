#include "report/render/table.h"

#include <libsmartcols.h>
#include <stdarg.h>
#include <unistd.h>
#include <wchar.h>

#include "util/text.h"

struct table {
	struct libscols_table *cells;
	struct libscols_line *row;
	size_t columns, filled;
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
	table->cells = memory_checked(scols_new_table());
	scols_table_set_column_separator(table->cells, "  ");
	scols_table_set_termforce(table->cells, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noencoding(table->cells, true);
	for (; *headings != NULL; headings++, table->columns++) {
		bool left = **headings == '<';
		scols_table_new_column(table->cells, *headings + left, 0, left ? 0 : SCOLS_FL_RIGHT);
	}
	return table;
}

void table_cell(struct table *table, const char *format, ...) {
	size_t column = table->filled++ % table->columns;
	if (column == 0) {
		table->row = memory_checked(scols_table_new_line(table->cells, NULL));
	}
	SCOPED struct buffer text = {0};
	va_list args;
	va_start(args, format);
	text_format_printable(&text, format, args);
	va_end(args);
	replace_widthless(&text);
	scols_line_set_data(table->row, column, buffer_text(&text));
}

void table_print(struct table *table, FILE *out) {
	SCOPED char *text = NULL;
	if (table->filled > 0 && scols_print_table_to_string(table->cells, &text) == 0) {
		fputc('\n', out);
		char *rest = text;
		for (char *line; (line = strsep(&rest, "\n")) != NULL;) {
			int length = (int)strlen(line);
			while (length > 0 && line[length - 1] == ' ') {
				length--;
			}
			print_line(out, line == text ? STYLE_BOLD : NULL, "%.*s", length, line);
		}
	}
	scols_unref_table(table->cells);
	free(table);
}

void print_line(FILE *out, const char *style, const char *format, ...) {
	SCOPED struct buffer text = {0};
	va_list args;
	va_start(args, format);
	text_format_printable(&text, format, args);
	va_end(args);
	if (style != NULL && wants_colour(out)) {
		fprintf(out, "\033[%sm%s\033[0m\n", style, buffer_text(&text));
	} else {
		fprintf(out, "%s\n", buffer_text(&text));
	}
}
