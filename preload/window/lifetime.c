#include "preload/window/lifetime.h"

#include <sys/syscall.h>
#include <unistd.h>
#include <utlist.h>

#include "preload/link/loader.h"
#include "preload/session.h"
#include "preload/window/current.h"

#define MAX_DISPLAY_LINKS 256

/* Which contexts are meant, and what becomes of them. */
struct ending {
	const struct window_system *system; /* these four are conditions where not NULL */
	const void *display, *handle, *provider;
	bool doomed, gone, may_call_gl;
};

static bool is_meant(const struct ending *ending, const struct context *context) {
	if (ending->handle != NULL) {
		return context_has_handle(context, ending->system, ending->display, ending->handle);
	}
	return (ending->system == NULL || ending->system == context->system) &&
	       (ending->display == NULL || ending->display == context->display) &&
	       (ending->provider == NULL || ending->provider == context->provider);
}

/* A render thread may take a context that it has released again at any moment. */
static bool may_be_wanted(const struct context *context) {
	pid_t last = (pid_t)context->thread_id;
	return last != 0 && last != syscall(SYS_gettid) && syscall(SYS_tgkill, getpid(), last, 0) == 0;
}

static void drain_current(struct context *context) {
	recorder_drain(context->recorder, true);
}

static void drain(struct context *context, bool may_call_gl) {
	if (context->recorder == NULL) {
		return;
	}
	may_call_gl &= !context->gone;
	if (context == thread.context) {
		recorder_drain(context->recorder, may_call_gl);
	} else if (!may_call_gl || !recorder_has_unread_stamps(context->recorder) ||
	           !context->system->borrow(context, drain_current)) {
		recorder_drain(context->recorder, false);
	}
}

/* A context that another thread holds is only marked; that thread winds it up. */
static void end_contexts(struct ending ending) {
	struct session *session = session_get();
	if (session == NULL) {
		return;
	}
	ARRAY(struct context *) taken = {0};
	struct context *context;
	pthread_mutex_lock(&session->registry.lock);
	DL_FOREACH (session->registry.contexts, context) {
		if (!is_meant(&ending, context) ||
		    (ending.may_call_gl && !ending.doomed && may_be_wanted(context))) {
			continue;
		}
		context->doomed |= ending.doomed;
		if ((!context->held || context == thread.context) &&
		    array_reserve(&taken, taken.count + 1)) {
			context->held = true;
			taken.items[taken.count++] = context;
		} else if (ending.gone) {
			context->gone = true;
			counter_shut(&context->counter);
		}
	}
	pthread_mutex_unlock(&session->registry.lock);
	for (size_t i = 0; i < taken.count; i++) {
		drain(taken.items[i], ending.may_call_gl);
		if (taken.items[i] != thread.context) {
			registry_release(&session->registry, taken.items[i]);
		} else if (ending.gone) {
			taken.items[i]->gone = true;
		}
	}
	array_finish(&taken);
	if (thread.context != NULL && thread.context->gone) {
		current_release();
	}
	log_flush();
}

void context_created(const struct hook *hook, const struct window_system *system, void *display,
                     void *handle, void *shared_handle) {
	struct session *session = handle != NULL ? session_start() : NULL;
	if (session == NULL) {
		return;
	}
	/* An old context at this address was destroyed behind our back. */
	end_contexts((struct ending){
	    .system = system, .handle = handle, .display = display, .doomed = true, .gone = true});
	pthread_mutex_lock(&session->registry.lock);
	registry_add(session, system, display, handle, (const void *)hook->real, shared_handle);
	pthread_mutex_unlock(&session->registry.lock);
}

void context_destroying(const struct window_system *system, void *display, void *handle) {
	if (handle != NULL && display != NULL) {
		end_contexts((struct ending){.system = system,
		                             .handle = handle,
		                             .display = display,
		                             .doomed = true,
		                             .may_call_gl = true});
	}
}

void display_opened(void *display, void *connection) {
	struct session *session = display != NULL && connection != NULL ? session_start() : NULL;
	if (session == NULL) {
		return;
	}
	struct registry *registry = &session->registry;
	pthread_mutex_lock(&registry->lock);
	size_t i = 0;
	while (i < registry->displays.count && registry->displays.items[i].display != display) {
		i++;
	}
	if (i < registry->displays.count ||
	    (i < MAX_DISPLAY_LINKS && array_push(&registry->displays) != NULL)) {
		registry->displays.items[i] = (struct display_link){display, connection};
	}
	pthread_mutex_unlock(&registry->lock);
}

void display_terminating(void *display) {
	if (display != NULL) {
		end_contexts((struct ending){
		    .system = &egl_system, .display = display, .doomed = true, .may_call_gl = true});
	}
}

/* Takes one link to that connection out of the registry, and returns its display. */
static void *take_display(struct registry *registry, const void *connection) {
	void *display = NULL;
	pthread_mutex_lock(&registry->lock);
	for (size_t i = 0; i < registry->displays.count && display == NULL; i++) {
		if (registry->displays.items[i].connection == connection) {
			display = registry->displays.items[i].display;
			registry->displays.items[i] = registry->displays.items[--registry->displays.count];
		}
	}
	pthread_mutex_unlock(&registry->lock);
	return display;
}

void connection_closing(void *connection) {
	struct session *session = session_get();
	for (void *display = connection; session != NULL && display != NULL;
	     display = take_display(&session->registry, connection)) {
		end_contexts(
		    (struct ending){.display = display, .doomed = true, .gone = true, .may_call_gl = true});
	}
}

void contexts_forget_unloaded(void) {
	struct session *session = session_get();
	if (session == NULL) {
		return;
	}
	ARRAY(const void *) providers = {0};
	struct context *context;
	pthread_mutex_lock(&session->registry.lock);
	DL_FOREACH (session->registry.contexts, context) {
		if (array_reserve(&providers, providers.count + 1)) {
			providers.items[providers.count++] = context->provider;
		}
	}
	pthread_mutex_unlock(&session->registry.lock);
	for (size_t i = 0; i < providers.count; i++) {
		struct loaded_module module;
		if (!loader_module_at(providers.items[i], &module)) {
			end_contexts(
			    (struct ending){.provider = providers.items[i], .doomed = true, .gone = true});
		}
	}
	array_finish(&providers);
}

void contexts_drain(bool may_call_gl) {
	end_contexts((struct ending){.may_call_gl = may_call_gl});
}
