#ifndef PRELOAD_EXPERIMENT_SNAPSHOT_H
#define PRELOAD_EXPERIMENT_SNAPSHOT_H

/* The window's pixels as a digest, and now and then as a small picture, for a frame's line. */

#include "preload/window/context.h"

/* Before a swap. Waits for the frame's work, which is the program's time, and returns how long the
 * rest took. Leaves the facts alone where the window cannot be read. */
int64_t snapshot_take(struct context *context, struct step_facts *facts, bool is_last);

#endif
