#ifndef PRELOAD_EXPERIMENT_LISTS_H
#define PRELOAD_EXPERIMENT_LISTS_H

/* What the display lists of the process may do besides drawing. Any list may call any other, so
 * what one does is expected of all. Safe at any time, and without `why`. */

#include "preload/window/context.h"

enum list_effect {
	LISTS_SET_SCISSOR = 1,
	LISTS_SET_TARGET = 2, /* or the stencil */
	LISTS_SET_PROGRAM = 4,
	LISTS_OBSERVE = 8,         /* with a query, a condition or transform feedback */
	LISTS_LEAVE_OBSERVER = 16, /* begin or end one for the calls that follow */
	LISTS_SET_VIEWPORT = 32,
	LISTS_SET_DEPTH = 64,
	LISTS_INDEX_BOXES = 128, /* see MODE_INDEXED_BOXES */
	LISTS_SET_SAMPLER = 256,
};
#define LISTS_SET_RASTER (LISTS_SET_SCISSOR | LISTS_SET_VIEWPORT | LISTS_SET_DEPTH)
extern atomic_uint list_effects __attribute__((visibility("hidden")));

/* For a call that goes into a list: the effect of opening (1) or closing (-1) a bracket. */
unsigned list_bracket(struct context *context, enum bracket bracket, int step);

void list_close_brackets(struct context *context);

#endif
