#ifndef PRELOAD_STEPS_H
#define PRELOAD_STEPS_H

/* The frames of a run with a fixed step: tells libglprof-replay.so of each, and notes what shows
 * whether two runs were alike. Call all but the first only if `replay` is set. */

#include "preload/link/replay.h"
#include "preload/window/context.h"

/* When the library is loaded. */
void steps_prepare(void);

/* When a context is made ready to record. */
void steps_attach(void);

/* After recorder_boundary_begin(), and after recorder_boundary_end(). */
void step_begin(struct context *context, enum boundary kind);
void step_end(struct context *context, enum boundary kind, bool took_picture);

#endif
