#ifndef UTIL_MEMORY_H
#define UTIL_MEMORY_H

/* What happens when memory is short. The library leaves `memory_handler` unset, and checks every
 * allocation. The command sets one that exits, so there no array, buffer or table can fail. */

#include "util/common.h"

extern void (*memory_handler)(void);

/* Calls the handler if `block` is NULL, and returns `block`. */
void *memory_checked(void *block);

/* These are for the command, and never return NULL. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));

#endif
