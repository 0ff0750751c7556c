#include "preload/window/current.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "preload/link/loader.h"
#include "preload/link/rebind.h"
#include "preload/session.h"
#include "preload/window/exit.h"
#include "util/clock.h"

void current_release(void) {
	struct context *context = thread.context;
	thread.context = NULL;
	if (context != NULL) {
		registry_release(&context->session->registry, context);
	}
}

static void take(const struct window_system *system, void *display, void *handle,
                 const void *provider) {
	struct session *session = session_start();
	if (session == NULL) {
		return;
	}
	pthread_mutex_lock(&session->registry.lock);
	struct context *context = registry_find(&session->registry, system, display, handle);
	if (context == NULL) {
		context = registry_add(session, system, display, handle, provider, NULL);
		thread.over_cap = context == NULL;
	}
	/* One that another thread holds was released behind our back; it stays unrecorded here. */
	if (context != NULL && !context->held) {
		context->held = true;
		context->display = display;
		thread.context = context;
	}
	pthread_mutex_unlock(&session->registry.lock);
	if (thread.context != NULL) {
		thread.context->thread_id = (unsigned)syscall(SYS_gettid);
		exit_watch_thread(session);
	}
}

static bool is_doomed(struct context *context) {
	pthread_mutex_lock(&context->session->registry.lock);
	bool doomed = context->doomed;
	pthread_mutex_unlock(&context->session->registry.lock);
	return doomed;
}

void context_switching(struct hook *hook, const void *handle) {
	struct context *context = hook->context;
	if (context == NULL || context->recorder == NULL) {
		return;
	}
	if (handle != context->handle && is_doomed(context)) {
		recorder_drain(context->recorder, true);
	} else {
		recorder_release(context->recorder, handle == context->handle);
	}
}

void context_switched(struct hook *hook, const struct window_system *system, void *display,
                      void *handle) {
	struct context *old = thread.context;
	/* Releasing through EGL leaves a GLX context current, and the other way round. */
	if (old != NULL &&
	    (handle == NULL ? old->system != system : handle == old->handle && !is_doomed(old))) {
		return;
	}
	current_release();
	thread.over_cap = false;
	if (handle != NULL) {
		take(system, display, handle, (const void *)hook->real);
	}
	/* Looking functions up resets EGL's error, and right now there is none to lose. */
	if (system == &egl_system && thread.context != NULL && thread.context->recorder == NULL) {
		context_start_recording(thread.context);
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
			take(systems[i], get_display(), handle, (const void *)get_context);
		}
	}
	if (thread.context == NULL && complain) {
		log_problem(
		    "the program makes GL calls with no EGL or GLX context current; they are not recorded");
	}
	return thread.context;
}
