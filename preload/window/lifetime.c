#include "preload/window/lifetime.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "preload/base/log.h"
#include "preload/link/loader.h"
#include "preload/window/session.h"
#include "preload/window/thread.h"
#include "util/clock.h"

#define RECENT_NS (2 * NS_PER_S)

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
	           !context->id.system->borrow(context, drain_current)) {
		recorder_drain(context->recorder, false);
	}
}

static void end_contexts(struct selection selection, bool may_call_gl) {
	struct session *session = session_get();
	if (session == NULL) {
		return;
	}
	SCOPED struct context_list held = {0};
	registry_hold_all(&session->registry, selection, thread.context, &held);
	for (size_t i = 0; i < held.count; i++) {
		drain(held.items[i], may_call_gl);
		if (held.items[i] != thread.context) {
			registry_release(&session->registry, held.items[i]);
		} else if (selection.gone) {
			held.items[i]->gone = true;
		}
	}
	if (thread.context != NULL && thread.context->gone) {
		thread_release_context();
	}
	session_rest_if_unused();
	log_flush();
}

void context_created(const struct window_system *system, void *display, void *handle,
                     void *shared_handle, gl_function provider) {
	struct session *session = handle != NULL ? session_start() : NULL;
	if (session == NULL) {
		return;
	}
	struct context_handle id = {system, display, handle};
	/* An old context at this address was destroyed behind our back. */
	end_contexts((struct selection){id, .destroyed = true, .gone = true}, false);
	registry_add(&session->registry, id, (const void *)provider, shared_handle);
}

void context_destroying(const struct window_system *system, void *display, void *handle) {
	if (handle != NULL && display != NULL) {
		end_contexts((struct selection){{system, display, handle}, .destroyed = true}, true);
	}
}

void display_opened(void *display, void *connection) {
	struct session *session = display != NULL && connection != NULL ? session_start() : NULL;
	if (session != NULL) {
		registry_link_display(&session->registry, display, connection);
	}
}

void display_terminating(void *display) {
	if (display != NULL) {
		end_contexts((struct selection){{&egl_system, display, NULL}, .destroyed = true}, true);
	}
}

void connection_closing(void *connection) {
	struct session *session = session_get();
	for (void *display = connection; session != NULL && display != NULL;
	     display = registry_unlink_display(&session->registry, connection)) {
		end_contexts((struct selection){.id.display = display, .destroyed = true, .gone = true},
		             true);
	}
}

NAMED_ARRAY(provider_list, const void *);

static void list_provider(struct context *context, void *data) {
	struct provider_list *providers = data;
	(void)array_append(providers, context->provider);
}

void contexts_forget_unloaded(void) {
	struct session *session = session_get();
	if (session == NULL) {
		return;
	}
	/* The loader may not be asked under the registry's lock. */
	SCOPED struct provider_list providers = {0};
	registry_visit(&session->registry, list_provider, &providers);
	for (size_t i = 0; i < providers.count; i++) {
		struct loaded_module module;
		if (!loader_module_at(providers.items[i], &module)) {
			end_contexts(
			    (struct selection){.provider = providers.items[i], .destroyed = true, .gone = true},
			    false);
		}
	}
}

/* A render thread may take a context that it has released again at any moment. */
static bool may_be_wanted(const struct context *context) {
	pid_t last = (pid_t)context->thread_id;
	return last != 0 && last != syscall(SYS_gettid) && thread_is_alive(last);
}

void contexts_drain(bool may_call_gl) {
	end_contexts((struct selection){.is_exempt = may_call_gl ? may_be_wanted : NULL}, may_call_gl);
}

static bool is_busy(const struct context *context) {
	return may_be_wanted(context) && clock_now() - context->rendered_ns < RECENT_NS;
}

static void note_if_busy(struct context *context, void *any) {
	*(bool *)any |= is_busy(context);
}

static void deliver_if_busy(struct context *context, void *unused) {
	(void)unused;
	if (context->held && is_busy(context)) {
		recorder_abandon(context->recorder);
	}
}

void contexts_deliver_busy(void) {
	registry_visit(&session_get()->registry, deliver_if_busy, NULL);
}

bool contexts_are_busy(void) {
	bool any = false;
	registry_visit(&session_get()->registry, note_if_busy, &any);
	return any;
}

static void abandon(struct context *context, void *unused) {
	(void)unused;
	context->gone = true;
	if (context->recorder != NULL) {
		recorder_abandon(context->recorder);
	}
}

void contexts_abandon(void) {
	registry_visit(&session_get()->registry, abandon, NULL);
}
