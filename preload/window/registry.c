#include "preload/window/registry.h"

#include <utlist.h>

#include "preload/session.h"

void registry_init(struct registry *registry) {
	pthread_mutex_init(&registry->lock, NULL);
}

struct context *registry_find(const struct registry *registry, const struct window_system *system,
                              const void *display, const void *handle) {
	struct context *context;
	DL_FOREACH (registry->contexts, context) {
		if (context_has_handle(context, system, display, handle)) {
			return context;
		}
	}
	return NULL;
}

struct context *registry_add(struct session *session, const struct window_system *system,
                             void *display, void *handle, const void *provider,
                             void *shared_handle) {
	struct registry *registry = &session->registry;
	if (registry->count == MAX_CONTEXTS) {
		LOG_ONCE(LOG_WARN,
		         "more than %d contexts are alive; the frames of the others count as lost",
		         MAX_CONTEXTS);
		return NULL;
	}
	struct context *context = context_create(
	    session, system, display, handle, registry_find(registry, system, display, shared_handle));
	if (context != NULL) {
		context->provider = provider;
		DL_PREPEND(registry->contexts, context);
		registry->count++;
	}
	return context;
}

void registry_release(struct registry *registry, struct context *context) {
	pthread_mutex_lock(&registry->lock);
	bool doomed = context->doomed;
	context->held = false;
	if (doomed) {
		DL_DELETE(registry->contexts, context);
		registry->count--;
	}
	pthread_mutex_unlock(&registry->lock);
	if (doomed) {
		context_destroy(context);
	}
}

void registry_knock(struct registry *registry) {
	struct context *context;
	pthread_mutex_lock(&registry->lock);
	DL_FOREACH (registry->contexts, context) {
		if (context->recorder != NULL) {
			recorder_knock(context->recorder);
		}
	}
	pthread_mutex_unlock(&registry->lock);
}
