#ifndef UTIL_INTERN_H
#define UTIL_INTERN_H

#include "util/common.h"

/* A set of strings in which equal text has one address. All zero is empty.
 * Not thread-safe, but a returned string never changes or moves. */
struct intern_table {
	struct interned *strings;
	size_t bytes;
};

/* Returns the table's copy, or NULL if it is new and memory is short or the table has
 * reached `max_bytes`. */
const char *intern(struct intern_table *table, const char *text, size_t length, size_t max_bytes);

/* The string's position in the order of first use, from 0. Only for results of intern(). */
uint32_t intern_index(const char *interned);

void intern_table_finish(struct intern_table *table);

#endif
