#ifndef PRELOAD_LIST_HOOKS_H
#define PRELOAD_LIST_HOOKS_H

/* Keeps glprof's stamps out of the program's display lists. */

#include "preload/hook.h"

/* Once a list holds half a glBegin block, the recorder has to see every call of a list. */
static inline bool lists_are_whole(void) {
	return !atomic_load_explicit(&half_blocks, memory_order_relaxed);
}

void list_begin(struct context *context, unsigned list, unsigned mode);
void list_end(struct context *context);

#endif
