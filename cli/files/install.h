#ifndef CLI_FILES_INSTALL_H
#define CLI_FILES_INSTALL_H

#include <limits.h>

#include "util/common.h"

/* The libraries that belong to this command, in its build folder or under its prefix. */
struct install {
	char library[PATH_MAX];
	/* A folder with a subfolder for each value of the loader's $PLATFORM, so that one preload
	 * serves both word sizes. Empty if there is no 32-bit library. */
	char platforms[PATH_MAX];
};

/* Says what is wrong if the library is missing. */
bool install_find(struct install *install);

#endif
