#include "preload/window/current.h"

#include "preload/base/log.h"
#include "preload/link/loader.h"
#include "preload/link/rebind.h"
#include "preload/window/session.h"
#include "preload/window/thread.h"
#include "util/clock.h"

/* One that another thread holds was released behind our back; it stays unrecorded here. */
static void take(struct context_handle id, const void *provider) {
	struct session *session = session_start();
	struct context *context =
	    session != NULL ? registry_hold(&session->registry, id, provider, &thread.over_cap) : NULL;
	if (context != NULL) {
		thread_hold_context(context);
	}
}

static bool is_destroyed(const struct context *context) {
	return registry_is_destroyed(context->registry, context);
}

void current_switching(const void *handle) {
	struct context *context = thread.context;
	if (context_recorder(context) == NULL) {
		return;
	}
	if (handle != context->id.handle && is_destroyed(context)) {
		recorder_drain(context->recorder, true);
	} else {
		if (handle != context->id.handle) {
			context_follow_swaps(context);
		}
		recorder_release(context->recorder, handle == context->id.handle);
	}
}

void current_switched(struct context_handle id, gl_function provider) {
	struct context *old = thread.context;
	/* Releasing through EGL leaves a GLX context current, and the other way round. */
	if (old != NULL && (id.handle == NULL ? old->id.system != id.system
	                                      : id.handle == old->id.handle && !is_destroyed(old))) {
		return;
	}
	thread_release_context();
	thread.over_cap = false;
	if (id.handle != NULL) {
		take(id, (const void *)provider);
	} else {
		session_rest_if_unused();
	}
}

struct context *current_search(bool complain) {
	static const struct window_system *const systems[] = {&glx_system, &egl_system};
	int64_t now = clock_now();
	if (thread.over_cap || (thread.searched_ns != 0 && now - thread.searched_ns < NS_PER_S) ||
	    session_start() == NULL) {
		return NULL;
	}
	thread.searched_ns = now;
	rebind_new_modules();
	for (size_t i = 0; i < LENGTH(systems) && thread.context == NULL; i++) {
		void *(*get_context)(void) = loader_symbol_anywhere(systems[i]->get_current_context);
		void *(*get_display)(void) = loader_symbol_anywhere(systems[i]->get_current_display);
		void *handle = get_context != NULL && get_display != NULL ? get_context() : NULL;
		if (handle != NULL) {
			take((struct context_handle){systems[i], get_display(), handle},
			     (const void *)get_context);
		}
	}
	if (thread.context == NULL && complain) {
		log_problem(
		    "the program makes GL calls with no EGL or GLX context current; they are not recorded");
	}
	return thread.context;
}
