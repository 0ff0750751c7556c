#ifndef PRELOAD_TRACK_BINARIES_H
#define PRELOAD_TRACK_BINARIES_H

/* A program that is loaded with glProgramBinary should have the name that it had when it was
 * compiled, perhaps in an earlier run. So this remembers which binary came from which sources:
 * among the context's objects, and as links in the user's cache folder. */

#include "preload/track/tracker.h"

/* After glGetProgramBinary. */
void binary_remember(struct tracker *tracker, unsigned program, const void *binary, int size);

/* The hash of the binary's sources; if they are unknown, that of the binary. */
uint64_t binary_hash(struct tracker *tracker, const void *binary, int size);

#endif
