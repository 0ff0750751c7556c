#include "preload/track/programs.h"
#include "preload/track/targets.h"
#include "preload/track/tracker.h"

#define CACHE_WAYS 4
#define NAME_CACHE_SIZE 1024

/* Where a call is made. It has no padding, since its bytes are hashed. */
struct scope {
	uint64_t group, location, framebuffer, texture;
	struct size window;
};

struct identity_cache {
	struct cached_name names[NAME_CACHE_SIZE];
};

enum { NAME_SITE = 1, NAME_WINDOW, NAME_FRAMEBUFFER, NAME_PROGRAM, NAME_FIXED, NAME_TEXTURE };

static struct cached_name name_of(struct tracker *tracker, struct cache_key key);

static void describe_fixed(struct tracker *tracker, struct cached_name *entry) {
	const struct cache_key *key = &entry->key;
	struct names *names = tracker->names;
	const char *site =
	    name_of(tracker, (struct cache_key){.kind = NAME_SITE, .site = key->site}).name;
	unsigned number = key->number != 0 ? key->number : key->shading.texture;
	struct object_table *table = tracker_lock(tracker, OBJECT_TEXTURE);
	const struct object *object =
	    object_find(table, key->number != 0 ? OBJECT_LIST : OBJECT_TEXTURE, number);
	entry->label = object != NULL && object->own_label != NULL
	                   ? names_if_lasting(names, "%s", object->own_label)
	                   : NULL;
	object = object_find(table, OBJECT_TEXTURE, key->shading.texture);
	struct size size = object != NULL ? object->storage.size : (struct size){0};
	tracker_unlock(&table);

	SCOPED struct buffer name = {0};
	struct description material = {.site = site,
	                               key->number,
	                               key->shading.texture,
	                               (uint32_t)size.width,
	                               (uint32_t)size.height,
	                               .kind = DESCRIBES_MATERIAL};
	material_add_name(&name, &material);
	material.name = number != 0 ? names_if_lasting(names, "%s", buffer_text(&name)) : NULL;
	if (material.name == NULL) {
		material = (struct description){
		    .site = site, .kind = DESCRIBES_MATERIAL, .short_lived = number != 0};
		buffer_clear(&name);
		material_add_name(&name, &material);
		material.name = names_intern(names, buffer_text(&name));
	}
	entry->name = material.name;
	names_describe(names, material);
}

static void describe_texture(struct tracker *tracker, struct cached_name *entry) {
	unsigned texture = entry->key.shading.texture;
	struct size size = tracker_copy(tracker, OBJECT_TEXTURE, texture).storage.size;
	entry->name =
	    names_if_lasting(tracker->names, "texture %u %dx%d", texture, size.width, size.height);
	if (entry->name != NULL) {
		names_describe(tracker->names,
		               (struct description){entry->name, .texture = texture, (uint32_t)size.width,
		                                    (uint32_t)size.height, DESCRIBES_MATERIAL});
	}
}

static void describe(struct tracker *tracker, struct cached_name *entry) {
	struct names *names = tracker->names;
	const struct cache_key *key = &entry->key;
	if (key->kind == NAME_SITE) {
		entry->name = site_describe(names, (const void *)(uintptr_t)key->site);
	} else if (key->kind == NAME_WINDOW) {
		entry->size = (struct size){(int)key->site, (int)key->number};
		entry->name = names_format(names, "window %dx%d", entry->size.width, entry->size.height);
		names_describe(names, (struct description){entry->name, .width = (uint32_t)key->site,
		                                           key->number, DESCRIBES_WINDOW});
	} else if (key->kind == NAME_FRAMEBUFFER) {
		framebuffer_describe(tracker, entry);
	} else if (key->kind == NAME_PROGRAM) {
		program_describe(tracker, entry);
	} else if (key->kind == NAME_TEXTURE) {
		describe_texture(tracker, entry);
	} else {
		describe_fixed(tracker, entry);
	}
}

/* Making a name takes locks and formatting, so each context remembers the recent ones. */
static struct cached_name name_of(struct tracker *tracker, struct cache_key key) {
	unsigned generation = sites_generation();
	if (key.kind > NAME_WINDOW) {
		generation +=
		    tracker->shared->generation +
		    (key.kind != NAME_FIXED && key.kind != NAME_TEXTURE ? tracker->own->generation : 0);
	}
	struct cached_name *set =
	    &tracker->cache
	         ->names[XXH3_64bits(&key, sizeof(key)) % (NAME_CACHE_SIZE / CACHE_WAYS) * CACHE_WAYS];
	for (int way = 0; way < CACHE_WAYS; way++) {
		if (set[way].generation == generation && memcmp(&set[way].key, &key, sizeof(key)) == 0) {
			return set[way];
		}
	}
	struct cached_name entry = {.key = key, .generation = generation};
	describe(tracker, &entry);
	memmove(set + 1, set, (CACHE_WAYS - 1) * sizeof(*set));
	return set[0] = entry;
}

static bool has_target(enum category category) {
	return category == CATEGORY_RENDER || category == CATEGORY_OTHER;
}

static struct cached_name target_of(struct tracker *tracker, const struct scope *scope) {
	struct cache_key key = {.kind = NAME_FRAMEBUFFER, .number = (unsigned)scope->framebuffer};
	if (scope->framebuffer == 0) {
		key = (struct cache_key){.kind = NAME_WINDOW,
		                         .site = (unsigned)scope->window.width,
		                         .number = (unsigned)scope->window.height};
	}
	return name_of(tracker, key);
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

static struct item *identify_afresh(struct tracker *tracker, const struct call *call,
                                    const struct scope *scope, struct item_table *items) {
	enum category category = call->entry->category;
	struct cached_name program = {0};
	if (category == CATEGORY_RENDER || category == CATEGORY_COMPUTE) {
		program = name_of(tracker, program_key(&tracker->bindings.shading, call));
	}
	struct cached_name target =
	    has_target(category) ? target_of(tracker, scope) : (struct cached_name){0};
	const char *keys[KEY_COUNT] = {
	    [KEY_CALL] = call->entry->name,
	    [KEY_PROGRAM] = program.name,
	    [KEY_LABEL] = program.label,
	    [KEY_GROUP] = (const char *)(uintptr_t)scope->group,
	    [KEY_TARGET] = target.name,
	    [KEY_SITE] =
	        name_of(tracker, (struct cache_key){.kind = NAME_SITE, .site = (uintptr_t)call->site})
	            .name,
	    [KEY_LOCATION] = (const char *)(uintptr_t)scope->location,
	};
	if (scope->texture != 0) {
		struct cache_key key = {.kind = NAME_TEXTURE, .shading.texture = (unsigned)scope->texture};
		keys[KEY_TEXTURE] = name_of(tracker, key).name;
	}
	struct item *item = item_table_get(items, keys);
	if (item != NULL) {
		item->target_width = target.size.width;
		item->target_height = target.size.height;
	}
	return item;
}

struct item *identify_call(struct tracker *tracker, const struct call *call,
                           struct item_table *items) {
	if (tracker->cache == NULL && (tracker->cache = calloc(1, sizeof(*tracker->cache))) == NULL) {
		return NULL;
	}
	struct scope scope = {.framebuffer = tracker->bindings.draw_framebuffer};
	if (tracker->depth > 0) {
		scope.group = (uintptr_t)tracker->groups[tracker->depth - 1].path;
		scope.location = (uintptr_t)tracker->groups[tracker->depth - 1].location;
	}
	if (scope.framebuffer == 0 && has_target(call->entry->category)) {
		scope.window = window_in_use(tracker);
	}
	if (tracker->names_textures && call->entry->category == CATEGORY_RENDER) {
		scope.texture = tracker->bindings.shading.texture;
	}
	tracker->scope = XXH3_64bits(&scope, sizeof(scope));
	uint64_t digest =
	    call_digest(tracker, signature_at(signature_of_entry(call->entry), call->site), call->list);
	struct item *item = item_table_recall(items, digest);
	if (item == NULL) {
		item = identify_afresh(tracker, call, &scope, items);
		item_table_remember(items, digest, item);
	}
	return item;
}
