#ifndef CLI_FILES_SNAPSHOT_H
#define CLI_FILES_SNAPSHOT_H

#include "util/buffer.h"

#define SNAPSHOT_SECONDS 10

/* Copies the last seconds of a report to the file `name`, and prints that name. If it is empty, it
 * becomes one beside the report. `stacks` is the prefix of its spool, or "". Says what goes wrong.
 */
bool snapshot_write(const char *report, const char *stacks, struct buffer *name, double seconds);

#endif
