#ifndef PRELOAD_WINDOW_REGISTRY_H
#define PRELOAD_WINDOW_REGISTRY_H

/* Owns the live contexts of a process, and says who holds each. A context is held by the thread on
 * which it is current, or briefly by one that is ending it. Nothing slow happens under the lock. */

#include <pthread.h>

#include "preload/window/context.h"
#include "util/array.h"

#define MAX_CONTEXTS 1024

/* An EGL display and the X, Wayland or GBM connection under it. */
struct display_link {
	void *display, *connection;
};

struct registry {
	struct reporter *reporter;
	pthread_mutex_t lock;
	struct context *contexts;
	size_t count;
	bool closed; /* a display has been, and no context was added since */
	ARRAY(struct display_link) displays;
};

NAMED_ARRAY(context_list, struct context *);

void registry_init(struct registry *registry, struct reporter *reporter);

/* Warns at the cap. `shared_handle` names a context whose objects it shares, or is NULL. */
void registry_add(struct registry *registry, struct context_handle id, const void *provider,
                  void *shared_handle);

/* Returns the context, now held, and adds it first if it is unknown. NULL if another thread holds
 * it, or with `*over_cap` if it could not be added. */
struct context *registry_hold(struct registry *registry, struct context_handle id,
                              const void *provider, bool *over_cap);

/* Lets go of a held context, and frees it if the program has destroyed it. */
void registry_release(struct registry *registry, struct context *context);

bool registry_is_destroyed(struct registry *registry, const struct context *context);

/* Whether the last context has gone with its display. */
bool registry_is_unused(struct registry *registry);

/* Some contexts, and what is becoming of them. */
struct selection {
	struct context_handle id; /* these four are conditions where not NULL */
	const void *provider;
	bool (*is_exempt)(const struct context *context); /* may be NULL */
	bool destroyed, gone;
};

/* Adds to `held` those that are `own` or that no thread holds; they are held from then on. The
 * others are only marked, and their threads end them. */
void registry_hold_all(struct registry *registry, struct selection selection, struct context *own,
                       struct context_list *held);

/* Calls `visit` for each context, under the lock. */
void registry_visit(struct registry *registry, void (*visit)(struct context *context, void *data),
                    void *data);

void registry_link_display(struct registry *registry, void *display, void *connection);

/* Removes one link to that connection, and returns its display; NULL if there is none. */
void *registry_unlink_display(struct registry *registry, const void *connection);

#endif
