#include "preload/track/identity.h"

#include "preload/session.h"
#include "preload/track/programs.h"
#include "preload/track/sites.h"
#include "preload/track/targets.h"

#define CACHE_WAYS 4

enum { NAME_SITE = 1, NAME_WINDOW, NAME_FRAMEBUFFER, NAME_PROGRAM, NAME_FIXED };

static struct cached_name name_of(struct context *context, struct cache_key key);

static void describe_fixed(struct context *context, struct cached_name *entry) {
	const struct cache_key *key = &entry->key;
	struct names *names = &context->session->names;
	const char *site =
	    name_of(context, (struct cache_key){.kind = NAME_SITE, .site = key->site}).name;
	unsigned number = key->number != 0 ? key->number : key->shading.texture;
	struct object_table *table = tracking_lock(&context->tracking, OBJECT_TEXTURE);
	const struct object *object =
	    object_find(table, key->number != 0 ? OBJECT_LIST : OBJECT_TEXTURE, number);
	entry->label = object != NULL ? object->label : NULL;
	object = object_find(table, OBJECT_TEXTURE, key->shading.texture);
	struct size size = object != NULL ? object->storage.size : (struct size){0};
	tracking_unlock(table);

	struct buffer name = {0};
	buffer_add_text(&name, "fixed");
	if (key->number != 0) {
		buffer_printf(&name, " list %u", key->number);
	}
	if (key->shading.texture != 0) {
		buffer_printf(&name, " texture %u", key->shading.texture);
	}
	if (key->shading.texture != 0 && size.width != 0) {
		buffer_printf(&name, " %dx%d", size.width, size.height);
	}
	entry->name = names_format(names, "%s at %s", buffer_text(&name), site);
	array_finish(&name);
}

static void describe(struct context *context, struct cached_name *entry) {
	struct names *names = &context->session->names;
	const struct cache_key *key = &entry->key;
	if (key->kind == NAME_SITE) {
		entry->name = site_describe(names, (const void *)(uintptr_t)key->site);
	} else if (key->kind == NAME_WINDOW) {
		entry->name = names_format(names, "window %dx%d", (int)key->site, (int)key->number);
	} else if (key->kind == NAME_FRAMEBUFFER) {
		entry->name = framebuffer_describe(context, key->number);
	} else if (key->kind == NAME_PROGRAM) {
		program_describe(context, entry);
	} else {
		describe_fixed(context, entry);
	}
}

/* Making a name takes locks and formatting, so each context remembers the recent ones. */
static struct cached_name name_of(struct context *context, struct cache_key key) {
	struct tracking *tracking = &context->tracking;
	unsigned generation = sites_generation();
	if (key.kind > NAME_WINDOW) {
		generation +=
		    tracking->shared->generation + (key.kind != NAME_FIXED ? tracking->own->generation : 0);
	}
	struct cached_name *set =
	    &tracking
	         ->cache[XXH3_64bits(&key, sizeof(key)) % (NAME_CACHE_SIZE / CACHE_WAYS) * CACHE_WAYS];
	for (int way = 0; way < CACHE_WAYS; way++) {
		if (set[way].generation == generation && memcmp(&set[way].key, &key, sizeof(key)) == 0) {
			return set[way];
		}
	}
	struct cached_name entry = {.key = key, .generation = generation};
	describe(context, &entry);
	memmove(set + 1, set, (CACHE_WAYS - 1) * sizeof(*set));
	return set[0] = entry;
}

static bool has_target(enum category category) {
	return category == CATEGORY_RENDER || category == CATEGORY_OTHER;
}

static const char *target_of(struct context *context, const struct call_key *call) {
	struct cache_key key = {.kind = NAME_FRAMEBUFFER, .number = call->framebuffer};
	if (call->framebuffer == 0) {
		key = (struct cache_key){.kind = NAME_WINDOW,
		                         .site = (unsigned)call->window.width,
		                         .number = (unsigned)call->window.height};
	}
	return name_of(context, key).name;
}

/* Leaves out of the key whatever the shading in force overrides. */
static struct cache_key program_key(const struct shading *shading, const struct call *call) {
	struct cache_key key = {.kind = NAME_PROGRAM};
	if (shading->program != 0) {
		key.shading.program = shading->program;
	} else if (shading->pipeline != 0) {
		key.shading.pipeline = shading->pipeline;
		key.number = call->entry->category;
	} else if (!shading_is_fixed(shading)) {
		memcpy(key.shading.assembly, shading->assembly, sizeof(shading->assembly));
	} else {
		key = (struct cache_key){
		    NAME_FIXED, (uintptr_t)call->site, {.texture = shading->texture}, call->list};
	}
	return key;
}

static void identify_afresh(struct context *context, const struct call *call,
                            struct last_call *names) {
	enum category category = call->entry->category;
	struct cached_name program = {0};
	if (category == CATEGORY_RENDER || category == CATEGORY_COMPUTE) {
		program = name_of(context, program_key(&context->bindings.shading, call));
	}
	names->program = program.name;
	names->label = program.label;
	names->site =
	    name_of(context, (struct cache_key){.kind = NAME_SITE, .site = (uintptr_t)call->site}).name;
	names->target = has_target(category) ? target_of(context, &names->key) : NULL;
}

bool identify_call(void *data, const struct call *call, struct event *event) {
	struct context *context = data;
	struct tracking *tracking = &context->tracking;
	struct bindings *bindings = &context->bindings;
	bindings->event_shading = bindings->shading;
	if (tracking->depth > 0) {
		event->keys[KEY_GROUP] = tracking->groups[tracking->depth - 1].path;
		event->keys[KEY_LOCATION] = tracking->groups[tracking->depth - 1].location;
	}
	if (tracking->cache == NULL &&
	    (tracking->cache = calloc(NAME_CACHE_SIZE, sizeof(*tracking->cache))) == NULL) {
		return false;
	}
	unsigned generation =
	    sites_generation() + tracking->shared->generation + tracking->own->generation;
	struct call_key key = {.site = (uintptr_t)call->site,
	                       .shading = bindings->shading,
	                       .list = call->list,
	                       .framebuffer = bindings->draw_framebuffer,
	                       .generation = generation};
	if (key.framebuffer == 0 && has_target(event->category)) {
		key.window = window_in_use(context);
	}
	struct last_call *last = &tracking->last_calls[event->category];
	if (memcmp(&key, &last->key, sizeof(key)) != 0) {
		last->key = key;
		identify_afresh(context, call, last);
	}
	event->keys[KEY_SITE] = last->site;
	event->keys[KEY_TARGET] = last->target;
	event->keys[KEY_PROGRAM] = last->program;
	event->keys[KEY_LABEL] = last->label;
	return last->program != NULL && shading_is_fixed(&bindings->shading);
}
