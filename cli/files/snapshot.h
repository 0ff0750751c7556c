#ifndef CLI_FILES_SNAPSHOT_H
#define CLI_FILES_SNAPSHOT_H

#include "util/buffer.h"

#define SNAPSHOT_SECONDS 10

/* Copies the last seconds of a report to the file `name`, and prints that name. If it is empty, it
 * becomes one beside the report. Says what goes wrong. */
bool snapshot_write(const char *report, struct buffer *name, double seconds);

#endif
