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
void table_print(struct table *table, FILE *out, bool colour);

/* Prints one line, adding the newline. `style` is an SGR code such as "1", or NULL. */
void print_line(FILE *out, const char *style, const char *format, ...) PRINTF(3, 4);

#endif
