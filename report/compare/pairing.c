#include "report/compare/pairing.h"

#include <math.h>

#include "report/compare/sites.h"
#include "util/text.h"

#define FIXED "fixed"
#define TEXTURE " texture "
#define AT " at "

/* What the base calls a site of the new side. */
static const char *old_site(const struct item_index *new, const char *site) {
	const struct entry *entry = item_index_find(new, KEY_SITE, site);
	return entry != NULL && entry->match != NULL ? entry->match->item->name : site;
}

/* The base's name for a texture with the same first pixels: its own if that fits, or if the sides
 * cannot tell. */
static unsigned long old_texture(const struct digest *base, const struct digest *new,
                                 unsigned long name) {
	const struct texture *texture = digest_texture(new, name);
	const struct texture *same_name = digest_texture(base, name);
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

/* "fixed texture 7 64x64 at game+0x20" as the base would name it. */
static void add_old_material(struct buffer *out, const struct item_index *base,
                             const struct item_index *new, const char *name) {
	const char *at = strstr(name, AT);
	const char *texture = strstr(name, TEXTURE);
	if (at != NULL && texture != NULL && texture < at) {
		char *rest;
		unsigned long number = strtoul(texture + strlen(TEXTURE), &rest, 10);
		buffer_printf(out, "%.*s" TEXTURE "%lu", (int)(texture - name), name,
		              old_texture(base->runs->items, new->runs->items, number));
		name = rest;
	}
	if (at != NULL && at >= name) {
		buffer_printf(out, "%.*s" AT "%s", (int)(at - name), name, old_site(new, at + strlen(AT)));
	} else {
		buffer_add_text(out, name);
	}
}

/* Those whose name has changed go first, since their old name may be another's new one. */
static void pair_by_name(struct item_index *base, struct item_index *new, enum key key,
                         bool renamed) {
	struct buffer name = {0};
	for (size_t i = 0; i < new->entries[key].count; i++) {
		struct entry *entry = &new->entries[key].items[i];
		buffer_clear(&name);
		if (key == KEY_PROGRAM && strncmp(entry->item->name, FIXED, strlen(FIXED)) == 0) {
			add_old_material(&name, base, new, entry->item->name);
		} else {
			buffer_add_text(&name, entry->item->name);
		}
		struct entry *old = item_index_find(base, key, buffer_text(&name));
		if (old != NULL && old->match == NULL && entry->match == NULL &&
		    renamed == (strcmp(buffer_text(&name), entry->item->name) != 0)) {
			entries_match(old, entry);
		}
	}
	array_finish(&name);
}

/* A changed shader has a new hash. It is the one that vanished with the same label, or else from
 * the same site. Among several, it is the one with as many calls and the nearest cost. */
static struct entry *find_predecessor(const struct item_index *base, const struct item_index *new,
                                      const struct digest_item *item, bool by_site) {
	const char *wanted = or_empty(by_site ? old_site(new, item->site) : item->label);
	struct entry *last = NULL;
	struct entry *nearest = NULL;
	int candidates = 0;
	for (size_t i = 0; (by_site || wanted[0] != '\0') && i < base->entries[KEY_PROGRAM].count;
	     i++) {
		struct entry *old = &base->entries[KEY_PROGRAM].items[i];
		if (old->match != NULL || old->item->name[0] == '(' ||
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
	const struct digest_item *left = (*(struct entry *const *)a)->item;
	const struct digest_item *right = (*(struct entry *const *)b)->item;
	return left->ms != right->ms ? (left->ms < right->ms) - (left->ms > right->ms)
	                             : strcmp(left->name, right->name);
}

/* Of several that could follow one vanished program, the costliest does. */
static bool pair_edited_programs(struct item_index *base, struct item_index *new) {
	ARRAY(struct entry *) open = {0};
	double least_ms = LEAST_SHARE / 4 * new->runs->items[0].metrics[METRIC_GPU].ms;
	bool ok = true;
	for (size_t i = 0; ok && i < new->entries[KEY_PROGRAM].count; i++) {
		struct entry *entry = &new->entries[KEY_PROGRAM].items[i];
		if (entry->match == NULL && entry->item->ms > least_ms && entry->item->name[0] != '(') {
			ok = array_append(&open, entry);
		}
	}
	if (open.count > 1) {
		qsort(open.items, open.count, sizeof(struct entry *), costliest_first);
	}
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
	array_finish(&open);
	return ok;
}

bool items_match(struct item_index *base, struct item_index *new) {
	if (!sites_match(base, new, KEY_SITE) || !sites_match(base, new, (int)KEY_FUNCTION)) {
		return false;
	}
	for (int key = 0; key < RANKING_COUNT; key++) {
		pair_by_name(base, new, key, true);
		pair_by_name(base, new, key, false);
	}
	return pair_edited_programs(base, new);
}
