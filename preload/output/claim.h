#ifndef PRELOAD_OUTPUT_CLAIM_H
#define PRELOAD_OUTPUT_CLAIM_H

/* Finds the name of a new report, and takes the file. Owns no state. */

#include "preload/base/process.h"

/* Sets `path` from a pattern like GLPROF_OUTPUT. Returns whether the name is meant to be this
 * process's alone. */
bool claim_expand(const struct process *process, const char *pattern, struct buffer *path);

/* Takes the lock that says that a file has a live writer. False if another process has it. */
bool claim_lock(int fd);

/* Returns an empty, locked file, or -1 with the cause in errno. An earlier report at `path` is
 * moved aside, unless the name is `unique` or that report belongs to this run: then `path` changes.
 */
int claim_file(const struct process *process, struct buffer *path, bool unique);

#endif
