#ifndef CLI_FILES_SNAPSHOT_H
#define CLI_FILES_SNAPSHOT_H

#include "util/common.h"

/* Writes the last `seconds` of a report as a whole report of its own. With `path` NULL, it is
 * named after the report and its last frame. Prints the path, or says what went wrong. */
bool snapshot_write(const char *report, const char *path, double seconds);

#endif
