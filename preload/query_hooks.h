#ifndef PRELOAD_QUERY_HOOKS_H
#define PRELOAD_QUERY_HOOKS_H

/* Keeps glprof's queries out of the program's sight. It still learns of a disjoint event that
 * glprof has read first. */

#include "preload/hook.h"

/* Turns a name of ours into 0, which GL treats like any name that is not a query. */
unsigned query_hide(const struct context *context, unsigned name);

/* If the program is deleting names of ours along with its own, deletes only its own, and
 * returns 0. Otherwise returns `count`. */
int queries_delete_around_ours(const struct hook *hook, int count, const unsigned *names);

/* Whether the program must be told of a disjoint event, given what the driver said. */
bool disjoint_to_show(struct context *context, bool disjoint);

void multiview_note(struct context *context, int views);

#endif
