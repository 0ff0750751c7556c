#ifndef PRELOAD_LAB_VEILS_H
#define PRELOAD_LAB_VEILS_H

/* Ways to take work from one call without leaving the call out. Each changes GL state before the
 * call, and puts it back afterwards. */

#include "preload/lab/bench.h"

enum veil {
	VEIL_NONE,
	VEIL_SCISSOR,   /* one pixel remains */
	VEIL_CONDITION, /* no vertex does */
};

/* Returns the veil that is in force, which is a lesser one where the context lacks the wanted one.
 */
enum veil veil_draw(struct bench *bench, enum veil wanted, bool call_sets_scissor);
void veil_lift(struct bench *bench, enum veil veil);

#endif
