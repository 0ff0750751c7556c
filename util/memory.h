#ifndef UTIL_MEMORY_H
#define UTIL_MEMORY_H

/* What happens when memory is short. The library leaves `memory_handler` unset, and checks every
 * allocation. The command sets one that exits, so there no array, buffer or table can fail. */

#include <stdlib.h>
#include <string.h>

#include "util/common.h"

extern void (*memory_handler)(void);

/* Calls the handler if `block` is NULL, and returns `block`. */
void *memory_checked(void *block);

/* These are for the command, and never return NULL. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));

static inline void memory_release(void *variable) {
	void *block;
	memcpy(&block, variable, sizeof(block));
	free(block);
}

/* For a pointer, an array or a buffer whose memory is freed at the end of its block. */
#define SCOPED SCOPED_BY(memory_release)

/* For a structure that is then passed to `finish`. It must be initialised before any return. */
#define SCOPED_BY(finish) __attribute__((cleanup(finish)))

#endif
