#ifndef PRELOAD_TRACK_GROUPS_H
#define PRELOAD_TRACK_GROUPS_H

/* The names that a program gives: labels, debug groups, markers, and the API's zones. */

#include "preload/track/tracker.h"

/* A negative length means NUL-terminated. `location` is interned, or NULL. */
void group_push(struct tracker *tracker, enum group_kind kind, const char *text, int length,
                const char *location);

/* Ends the innermost group of that kind: the kinds need not nest within each other. */
void group_pop(struct tracker *tracker, enum group_kind kind);

void object_label(struct tracker *tracker, unsigned identifier, unsigned name, const char *text,
                  int length);

#endif
