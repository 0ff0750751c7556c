#ifndef PRELOAD_TRACK_SITES_H
#define PRELOAD_TRACK_SITES_H

/* Names the places from which the program calls. Owns the process-wide count that says when such
 * names may have gone stale. Safe from any thread. */

#include "preload/base/names.h"

/* "libgame.so+0x1a2b": the return address as the module's own symbols know it, which is the same
 * in every run. Slow; callers keep the result for as long as sites_generation() stays. */
const char *site_describe(struct names *names, const void *address);

extern __attribute__((visibility("hidden"))) atomic_uint modules_unloaded;

static inline unsigned sites_generation(void) {
	return atomic_load_explicit(&modules_unloaded, memory_order_relaxed);
}

/* After a module was unloaded, since another may take its addresses. */
void sites_invalidate(void);

#endif
