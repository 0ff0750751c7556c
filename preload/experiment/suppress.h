#ifndef PRELOAD_EXPERIMENT_SUPPRESS_H
#define PRELOAD_EXPERIMENT_SUPPRESS_H

/* Ways to take work from one call without leaving the call out. Each changes GL state before the
 * call, and puts it back afterwards. */

#include "preload/experiment/experiment_gl.h"

/* Returns what is in force, which is less where the context or the call forbids a part. `call` is
 * NULL for one of our own. */
struct suppression suppress_begin(struct experiment_gl *gl, struct suppression wanted,
                                  const struct call *call);
void suppress_end(struct experiment_gl *gl);

bool suppress_finds_blending(struct experiment_gl *gl);

/* Whether the program's scissor would crop the viewport, or the half of it. */
bool suppress_finds_cropping(struct experiment_gl *gl);

#endif
