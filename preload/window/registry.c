#include "preload/window/registry.h"

#include <utlist.h>

#include "preload/base/log.h"
#include "util/scope.h"

#define MAX_DISPLAY_LINKS 256

void registry_init(struct registry *registry, struct reporter *reporter) {
	registry->reporter = reporter;
	pthread_mutex_init(&registry->lock, NULL);
}

/* A destroyed context's handle may be in use again. */
static bool has_handle(const struct context *context, struct context_handle id) {
	return context->id.handle == id.handle && context->id.system == id.system &&
	       (id.system->handles_span_displays || context->id.display == id.display) &&
	       !context->destroyed;
}

static struct context *find(const struct registry *registry, struct context_handle id) {
	struct context *context;
	DL_FOREACH (registry->contexts, context) {
		if (has_handle(context, id)) {
			return context;
		}
	}
	return NULL;
}

static struct context *add(struct registry *registry, struct context_handle id,
                           const void *provider, struct context *sharing) {
	if (registry->count == MAX_CONTEXTS) {
		LOG_ONCE(LOG_WARN,
		         "more than %d contexts are alive; the frames of the others count as lost",
		         MAX_CONTEXTS);
		return NULL;
	}
	struct context *context = context_create(registry->reporter, provider, sharing);
	if (context != NULL) {
		context->registry = registry;
		context->id = id;
		DL_PREPEND(registry->contexts, context);
		registry->count++;
		registry->closed = false;
	}
	return context;
}

void registry_add(struct registry *registry, struct context_handle id, const void *provider,
                  void *shared_handle) {
	HOLD_LOCK(&registry->lock);
	add(registry, id, provider,
	    find(registry, (struct context_handle){id.system, id.display, shared_handle}));
}

struct context *registry_hold(struct registry *registry, struct context_handle id,
                              const void *provider, bool *over_cap) {
	pthread_mutex_lock(&registry->lock);
	struct context *context = find(registry, id);
	if (context == NULL) {
		context = add(registry, id, provider, NULL);
	}
	*over_cap = context == NULL;
	bool available = context != NULL && !context->held;
	if (available) {
		context->held = true;
		context->id.display = id.display;
	}
	pthread_mutex_unlock(&registry->lock);
	return available ? context : NULL;
}

void registry_release(struct registry *registry, struct context *context) {
	pthread_mutex_lock(&registry->lock);
	bool destroyed = context->destroyed;
	context->held = false;
	if (destroyed) {
		DL_DELETE(registry->contexts, context);
		registry->count--;
	}
	pthread_mutex_unlock(&registry->lock);
	if (destroyed) {
		context_destroy(context);
	}
}

bool registry_is_destroyed(struct registry *registry, const struct context *context) {
	HOLD_LOCK(&registry->lock);
	return context->destroyed;
}

bool registry_is_unused(struct registry *registry) {
	HOLD_LOCK(&registry->lock);
	return registry->closed && registry->count == 0;
}

static bool is_selected(const struct selection *selection, const struct context *context) {
	struct context_handle id = selection->id;
	if (id.handle != NULL) {
		return has_handle(context, id);
	}
	return (id.system == NULL || id.system == context->id.system) &&
	       (id.display == NULL || id.display == context->id.display) &&
	       (selection->provider == NULL || selection->provider == context->provider) &&
	       (selection->is_exempt == NULL || !selection->is_exempt(context));
}

void registry_hold_all(struct registry *registry, struct selection selection, struct context *own,
                       struct context_list *held) {
	struct context *context;
	HOLD_LOCK(&registry->lock);
	registry->closed |= selection.destroyed && selection.id.handle == NULL;
	DL_FOREACH (registry->contexts, context) {
		if (!is_selected(&selection, context)) {
			continue;
		}
		context->destroyed |= selection.destroyed;
		if ((!context->held || context == own) && array_append(held, context)) {
			context->held = true;
		} else if (selection.gone) {
			context->gone = true;
			fast_path_close(&context->fast_path);
		}
	}
}

void registry_visit(struct registry *registry, void (*visit)(struct context *context, void *data),
                    void *data) {
	struct context *context;
	HOLD_LOCK(&registry->lock);
	DL_FOREACH (registry->contexts, context) {
		visit(context, data);
	}
}

void registry_link_display(struct registry *registry, void *display, void *connection) {
	HOLD_LOCK(&registry->lock);
	size_t i = 0;
	while (i < registry->displays.count && registry->displays.items[i].display != display) {
		i++;
	}
	if (i < registry->displays.count ||
	    (i < MAX_DISPLAY_LINKS && array_push(&registry->displays) != NULL)) {
		registry->displays.items[i] = (struct display_link){display, connection};
	}
}

void *registry_unlink_display(struct registry *registry, const void *connection) {
	void *display = NULL;
	HOLD_LOCK(&registry->lock);
	for (size_t i = 0; i < registry->displays.count && display == NULL; i++) {
		if (registry->displays.items[i].connection == connection) {
			display = registry->displays.items[i].display;
			registry->displays.items[i] = registry->displays.items[--registry->displays.count];
		}
	}
	return display;
}
