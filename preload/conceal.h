#ifndef PRELOAD_CONCEAL_H
#define PRELOAD_CONCEAL_H

/* The handlers that keep glprof's use of GL from the program: our stamps stay out of its display
 * lists, our queries out of its sight, and it still learns of a disjoint event that we read first.
 * Owns no state. */

#include "preload/hook.h"

/* Once a list holds half a glBegin block, the recorder has to see every call of a list. */
static inline bool lists_are_whole(void) {
	return !atomic_load_explicit(&half_blocks, memory_order_relaxed);
}

void list_begin(struct context *context, unsigned list, unsigned mode);
void list_end(struct context *context);

/* Turns a name of ours into 0, which GL treats like any name that is not a query. */
unsigned query_hide(const struct context *context, unsigned name);

/* If the program is deleting names of ours along with its own, deletes only its own, and
 * returns 0. Otherwise returns `count`. */
int queries_delete_around_ours(const struct hook *hook, int count, const unsigned *names);

/* Whether the program must be told of a disjoint event, given what the driver said. */
bool disjoint_to_show(struct context *context, bool disjoint);

void multiview_note(struct context *context, int views);

#endif
