#include <math.h>

#include "report/compare/item_index.h"
#include "util/text.h"

/* What the base calls a site of the new side. */
static const char *old_site(const struct item_index *new, const char *site) {
	const struct entry *entry = item_index_find(new, KEY_SITE, site);
	return entry != NULL && entry->match != NULL ? entry->match->item->name : site;
}

/* The base's name for a texture with the same first pixels: its own if that fits, or if the sides
 * cannot tell. */
static unsigned long old_texture(const struct run *base, const struct run *new,
                                 unsigned long name) {
	const struct texture *texture = run_texture(new, name);
	const struct texture *same_name = run_texture(base, name);
	if (texture == NULL || (same_name != NULL && same_name->content == texture->content)) {
		return name;
	}
	for (size_t i = 0; i < base->textures.count; i++) {
		if (base->textures.items[i].content == texture->content) {
			return base->textures.items[i].name;
		}
	}
	return name;
}

/* Those whose name has changed go first, since their old name may be another's new one. */
static void pair_by_name(struct item_index *base, struct item_index *new, enum key key,
                         bool renamed) {
	SCOPED struct buffer name = {0};
	ARRAY_EACH (entry, &new->entries[key]) {
		buffer_clear(&name);
		struct description material = entry->item->material;
		if (material.kind == DESCRIBES_MATERIAL) {
			material.texture =
			    (uint32_t)old_texture(base->runs->items, new->runs->items, material.texture);
			material.site = old_site(new, or_empty(material.site));
			material_add_name(&name, &material);
		} else {
			buffer_add_text(&name, entry->item->name);
		}
		struct entry *old = item_index_find(base, key, buffer_text(&name));
		if (old != NULL && old->match == NULL && entry->match == NULL &&
		    renamed == (strcmp(buffer_text(&name), entry->item->name) != 0)) {
			entries_match(old, entry);
		}
	}
}

/* A changed shader has a new hash. It is the one that vanished with the same label, or else from
 * the same site. Among several, it is the one with as many calls and the nearest cost. */
static struct entry *find_predecessor(const struct item_index *base, const struct item_index *new,
                                      const struct run_item *item, bool by_site) {
	const char *wanted = or_empty(by_site ? old_site(new, item->site) : item->label);
	struct entry *last = NULL;
	struct entry *nearest = NULL;
	int candidates = 0;
	for (size_t i = 0; (by_site || wanted[0] != '\0') && i < base->entries[KEY_PROGRAM].count;
	     i++) {
		struct entry *old = &base->entries[KEY_PROGRAM].items[i];
		if (old->match != NULL || old->item->kind != ITEM_NAMED ||
		    strcmp(or_empty(by_site ? old->item->site : old->item->label), wanted) != 0) {
			continue;
		}
		last = old;
		candidates++;
		if (items_call_alike(old->item, item) &&
		    (nearest == NULL ||
		     fabs(old->item->ms - item->ms) < fabs(nearest->item->ms - item->ms))) {
			nearest = old;
		}
	}
	return candidates == 1 && wanted[0] != '\0' ? last : nearest;
}

static int costliest_first(const void *a, const void *b) {
	const struct run_item *left = (*(struct entry *const *)a)->item;
	const struct run_item *right = (*(struct entry *const *)b)->item;
	return ORDER(right->ms, left->ms) ?: strcmp(left->name, right->name);
}

/* Of several that could follow one vanished program, the costliest does. */
static void pair_edited_programs(struct item_index *base, struct item_index *new) {
	SCOPED ARRAY(struct entry *) open = {0};
	double least_ms = LEAST_SHARE / 4 * new->runs->items[0].metrics[METRIC_GPU].ms;
	ARRAY_EACH (entry, &new->entries[KEY_PROGRAM]) {
		if (entry->match == NULL && entry->item->ms > least_ms && entry->item->kind == ITEM_NAMED) {
			array_add(&open, entry);
		}
	}
	array_sort(&open, costliest_first);
	for (int by_site = 0; by_site < 2; by_site++) {
		for (size_t i = 0; i < open.count; i++) {
			struct entry *entry = open.items[i];
			struct entry *old =
			    entry->match == NULL ? find_predecessor(base, new, entry->item, by_site) : NULL;
			if (old != NULL) {
				entries_match(old, entry);
				entry->edited = true;
			}
		}
	}
}

void items_match(struct item_index *base, struct item_index *new) {
	sites_match(base, new, KEY_SITE);
	sites_match(base, new, (int)KEY_FUNCTION);
	for (int key = 0; key < RANKING_COUNT; key++) {
		pair_by_name(base, new, key, true);
		pair_by_name(base, new, key, false);
	}
	pair_edited_programs(base, new);
}
