#ifndef PRELOAD_OUTPUT_PATTERN_H
#define PRELOAD_OUTPUT_PATTERN_H

#include "preload/base/process.h"

/* Sets `path` from a pattern like GLPROF_OUTPUT. Returns whether the name is meant to be this
 * process's alone. */
bool pattern_expand(const struct process *process, const char *pattern, struct buffer *path);

#endif
