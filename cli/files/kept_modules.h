#ifndef CLI_FILES_KEPT_MODULES_H
#define CLI_FILES_KEPT_MODULES_H

/* Holds the files that have call sites while a program runs. Should one be replaced or removed
 * meanwhile, the names of its sites go into the report. */

#include <sys/stat.h>

#include "util/array.h"

/* All zero is empty. */
struct kept_modules {
	struct kept_module {
		char *path;
		struct stat status; /* as it was */
		int fd;
	} * items;
	size_t count, capacity;
};

/* Takes `fd` over. */
void kept_modules_add(struct kept_modules *modules, const char *path, int fd);
void kept_modules_finish(struct kept_modules *modules);

/* Says what goes wrong. */
void kept_modules_store_symbols(const struct kept_modules *modules, const char *report);

#endif
