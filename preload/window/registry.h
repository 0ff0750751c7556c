#ifndef PRELOAD_WINDOW_REGISTRY_H
#define PRELOAD_WINDOW_REGISTRY_H

/* The live contexts of a process. A context is held by the thread on which it is current, or
 * briefly by one that is winding it up; nothing slow happens under the lock. */

#include <pthread.h>

#include "preload/window/context.h"
#include "util/array.h"

#define MAX_CONTEXTS 1024

/* An EGL display and the X, Wayland or GBM connection under it. */
struct display_link {
	void *display, *connection;
};

struct registry {
	pthread_mutex_t lock;
	struct context *contexts;
	size_t count;
	ARRAY(struct display_link) displays;
	atomic_uint last_number;
	atomic_uint threads; /* live threads that have had a context */
};

void registry_init(struct registry *registry);

/* These two need the lock. A doomed context is not found. */
struct context *registry_find(const struct registry *registry, const struct window_system *system,
                              const void *display, const void *handle);

/* Returns NULL, with a warning, at the cap. */
struct context *registry_add(struct session *session, const struct window_system *system,
                             void *display, void *handle, const void *provider,
                             void *shared_handle);

/* Lets go of a held context, and destroys it if it is doomed. */
void registry_release(struct registry *registry, struct context *context);

/* Makes every context look at the clock on its next call. */
void registry_knock(struct registry *registry);

#endif
