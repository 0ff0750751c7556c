#ifndef REPORT_RENDER_TABLE_H
#define REPORT_RENDER_TABLE_H

/* Terminal output. Whatever passes through here cannot control the terminal. */

#include <stdio.h>

#include "util/common.h"

struct table;

/* `headings` ends with NULL. One that starts with '<' is aligned left, the others right. */
struct table *table_create(const char *const *headings);

/* Fills the next cell, row by row. */
void table_cell(struct table *table, const char *format, ...) PRINTF(2, 3);

/* Prints the table, after a blank line, and destroys it. */
void table_print(struct table *table, FILE *out);

#define STYLE_BOLD "1"
#define STYLE_FAINT "2"
#define STYLE_RED "31"
#define STYLE_GREEN "32"
#define STYLE_YELLOW "33"
#define STYLE_BOLD_RED "1;31"
#define STYLE_BOLD_CYAN "1;36"

bool wants_colour(FILE *out);

/* Prints one line, adding the newline. `style` is one of the above, or NULL. */
void print_line(FILE *out, const char *style, const char *format, ...) PRINTF(3, 4);

#endif
