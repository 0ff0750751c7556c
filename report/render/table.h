#ifndef REPORT_RENDER_TABLE_H
#define REPORT_RENDER_TABLE_H

/* Lines and tables, for a terminal or as Markdown. Whatever passes through here stays text. */

#include <stdio.h>

#include "util/common.h"

struct sheet {
	FILE *out;
	bool is_markdown;
};

struct table;

/* `headings` ends with NULL. One that starts with '<' is aligned left, the others right. */
struct table *table_create(const char *const *headings);

/* Fills the next cell, row by row. */
void table_cell(struct table *table, const char *format, ...) PRINTF(2, 3);

/* Prints the table, after a blank line, and destroys it. */
void sheet_table(struct sheet sheet, struct table *table);

#define STYLE_BOLD "1"
#define STYLE_FAINT "2"
#define STYLE_RED "31"
#define STYLE_GREEN "32"
#define STYLE_YELLOW "33"
#define STYLE_BOLD_RED "1;31"
#define STYLE_BOLD_CYAN "1;36"

bool wants_colour(FILE *out);

/* Prints one line, or in Markdown a paragraph. `style` is one of the above, or NULL. */
void sheet_line(struct sheet sheet, const char *style, const char *format, ...) PRINTF(3, 4);
void sheet_title(struct sheet sheet, const char *style, const char *text);
void sheet_code(struct sheet sheet, const char *heading, const char *text);

/* A blank line, where paragraphs have none between them anyway. */
void sheet_gap(struct sheet sheet);

/* For output that is never Markdown. */
#define print_line(file, ...) sheet_line((struct sheet){.out = (file)}, __VA_ARGS__)
#define table_print(table, file) sheet_table((struct sheet){.out = (file)}, table)

#endif
