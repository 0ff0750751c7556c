#ifndef PRELOAD_TRACK_IDENTITY_H
#define PRELOAD_TRACK_IDENTITY_H

#include "preload/track/tracker.h"

/* Finds a call's item from the tracked state, as `identify` in gl/host.h asks. Owns the
 * tracker's caches of names and items. */
struct item *identify_call(struct tracker *tracker, const struct call *call,
                           struct item_table *items);

#endif
