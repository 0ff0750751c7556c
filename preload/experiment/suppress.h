#ifndef PRELOAD_EXPERIMENT_SUPPRESS_H
#define PRELOAD_EXPERIMENT_SUPPRESS_H

/* Ways to take work from one call without leaving the call out. Each changes GL state before the
 * call, and puts it back afterwards. */

#include "preload/experiment/experiment_gl.h"

enum suppression {
	SUPPRESS_NONE,
	SUPPRESS_SCISSOR,   /* one pixel remains */
	SUPPRESS_CONDITION, /* no vertex does */
};

/* Returns the suppression that is in force, which is a lesser one where the context lacks the
 * wanted one. */
enum suppression suppress_begin(struct experiment_gl *gl, enum suppression wanted,
                                bool call_sets_scissor);
void suppress_end(struct experiment_gl *gl, enum suppression suppression);

#endif
