#ifndef CLI_PROCESSES_LAUNCH_H
#define CLI_PROCESSES_LAUNCH_H

/* What `glprof run` sets up around a program: the preload, and a manifest in which the
 * program's processes say what they recorded. */

#include <limits.h>

#include "util/buffer.h"

struct launch {
	char folder[PATH_MAX]; /* temporary */
	struct buffer preload, manifest, link;
};

/* Says what goes wrong. Call launch_finish() either way. */
bool launch_init(struct launch *launch);
void launch_finish(struct launch *launch);

/* Reads the manifest's NUL-terminated notes. With `take`, empties it for the next run. */
void launch_read_notes(struct launch *launch, struct buffer *notes, bool take);

/* Says why a command that left no note of its own recorded nothing. */
void launch_explain_silence(const char *command);

#endif
