#ifndef CLI_FILES_END_FACTS_H
#define CLI_FILES_END_FACTS_H

/* Adds to the last line of a report what only a process's parent knows. In a line, and not in a
 * gzip header, that survives unpacking. */

#include <sys/types.h>

#include "report/format/frame.h"

/* The process that wrote the report, by the id that it had for itself; or 0. */
pid_t report_writer(const char *path);

/* Says what goes wrong. */
void report_add_end(const char *path, struct process_end end);

#endif
