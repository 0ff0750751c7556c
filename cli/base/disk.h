#ifndef CLI_BASE_DISK_H
#define CLI_BASE_DISK_H

/* Errors of writing. */

#include <stdbool.h>

#define STANDARD_OUTPUT "standard output" /* may stand for a path */

/* Says why `path` cannot be written. If its disk is full or read-only, names that. */
void disk_say_failure(const char *path, int cause);

/* Whether a disk has been named so. */
bool disk_has_failed(void);

#endif
