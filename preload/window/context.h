#ifndef PRELOAD_WINDOW_CONTEXT_H
#define PRELOAD_WINDOW_CONTEXT_H

#include "gl/recorder.h"
#include "preload/track/state.h"
#include "preload/window/system.h"

struct session;

/* One GL context of the program. The thread that holds it (see registry.h) may use all of it. */
struct context {
	struct counter counter;
	bool compiling; /* state changes go into a display list, and do not happen */
	struct bindings bindings;
	struct recorder *recorder; /* NULL until the first call that needs one */
	struct tracking tracking;

	struct session *session;
	const struct window_system *system;
	void *display, *handle;
	const void *provider; /* an address in the library that serves it */
	const char *gpu, *driver;
	_Atomic(const char *) name;
	atomic_uint number, thread_id;
	bool has_lists, has_disjoint;
	atomic_bool gone; /* its driver or its display connection is: no GL call may be made */

	/* Under the registry's lock. */
	struct context *prev, *next;
	bool held;
	bool doomed; /* destroyed, and alive only for as long as it stays current */
};

/* `shared` is a context whose objects it shares, or NULL. Returns NULL when memory is short. */
struct context *context_create(struct session *session, const struct window_system *system,
                               void *display, void *handle, struct context *shared);

/* Delivers the frames that are left. Calls no GL. */
void context_destroy(struct context *context);

/* Whether the program means this context by that handle. A doomed one's may be in use again. */
bool context_has_handle(const struct context *context, const struct window_system *system,
                        const void *display, const void *handle);

/* While it is current. On failure, `recorder` stays NULL. */
void context_start_recording(struct context *context);

/* A GL or window system function of the context's own provider, or NULL. */
gl_function context_function(void *context, const char *name);

#define CONTEXT_FUNCTION(context, pointer, name) \
	(((pointer) = (__typeof__(pointer))context_function(context, name)) != NULL)

#endif
