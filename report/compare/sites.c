
#include <math.h>

#include "report/compare/item_index.h"
#include "util/text.h"

#define MOST_CELLS 4000000 /* of the table that aligns one module */

struct place {
	struct entry *entry;
	size_t module_length; /* 0 for the program itself, which may have another name on each side */
	uint64_t offset;
};

NAMED_ARRAY(place_list, struct place);

static int by_module(const struct place *a, const struct place *b) {
	if (a->module_length != b->module_length) {
		return a->module_length < b->module_length ? -1 : 1;
	}
	return memcmp(a->entry->item->name, b->entry->item->name, a->module_length);
}

static int by_place(const void *a, const void *b) {
	const struct place *left = a;
	const struct place *right = b;
	int order = by_module(left, right);
	return order != 0 ? order : ORDER(left->offset, right->offset);
}

static void list_places(struct place_list *places, const struct item_index *index, enum key key) {
	const char *program = or_empty(index->runs->items[0].source);
	ARRAY_EACH (entry, &index->entries[key]) {
		const char *plus = strrchr(entry->item->name, '+');
		if (plus == NULL || strncmp(plus, "+0x", 3) != 0) {
			continue;
		}
		size_t length = (size_t)(plus - entry->item->name);
		length *= name_index(&program, 1, entry->item->name, length) != 0;
		array_add(places, ((struct place){entry, length, strtoull(plus + 1, NULL, 16)}));
	}
	array_sort(places, by_place);
}

/* What speaks for the `i`th old site being the `j`th new one; below 0 if they cannot be. */
static float likeness(const struct place *old, size_t i, const struct place *new, size_t j) {
	const struct run_item *a = old[i].entry->item;
	const struct run_item *b = new[j].entry->item;
	bool named = a->function != NULL && b->function != NULL;
	if (named && strcmp(a->function, b->function) != 0) {
		return -1;
	}
	bool same_gap =
	    i > 0 && j > 0 && old[i].offset - old[i - 1].offset == new[j].offset - new[j - 1].offset;
	return 0.1F + (named ? 2.0F : 0) + (items_call_alike(a, b) ? 2.0F : 0) + (same_gap ? 0.5F : 0) +
	       (old[i].offset == new[j].offset ? 0.4F : 0);
}

static void align(const struct place *old, size_t old_count, const struct place *new,
                  size_t new_count) {
	size_t width = new_count + 1;
	SCOPED float *best =
	    xcalloc((old_count + 1) * width, sizeof(*best)); /* for the sites from i and j on */
	for (size_t i = old_count; i-- > 0;) {
		for (size_t j = new_count; j-- > 0;) {
			best[i * width + j] = fmaxf(fmaxf(best[(i + 1) * width + j], best[i * width + j + 1]),
			                            best[(i + 1) * width + j + 1] + likeness(old, i, new, j));
		}
	}
	for (size_t i = 0, j = 0; i < old_count && j < new_count;) {
		if (best[i * width + j] == best[(i + 1) * width + j]) {
			i++;
		} else if (best[i * width + j] == best[i * width + j + 1]) {
			j++;
		} else {
			entries_match(old[i++].entry, new[j++].entry);
		}
	}
}

/* A linker may also reorder functions, which no alignment can follow. */
static void pair_moved_functions(const struct place *old, size_t old_count, const struct place *new,
                                 size_t new_count) {
	for (size_t i = 0; i < old_count; i++) {
		const char *function = old[i].entry->item->function;
		for (size_t j = 0; function != NULL && old[i].entry->match == NULL && j < new_count; j++) {
			if (new[j].entry->match == NULL &&
			    strcmp(or_empty(new[j].entry->item->function), function) == 0) {
				entries_match(old[i].entry, new[j].entry);
			}
		}
	}
}

static size_t module_end(const struct place_list *places, size_t first) {
	size_t end = first;
	while (end < places->count && by_module(&places->items[first], &places->items[end]) == 0) {
		end++;
	}
	return end;
}

static void match_module(const struct place *old, size_t old_count, const struct place *new,
                         size_t new_count) {
	const char *build = or_empty(old->entry->item->build_id);
	bool same_file = build[0] != '\0' && strcmp(build, or_empty(new->entry->item->build_id)) == 0;
	if (!same_file && old_count * new_count <= MOST_CELLS) {
		align(old, old_count, new, new_count);
		pair_moved_functions(old, old_count, new, new_count);
		return;
	}
	for (size_t i = 0, j = 0; i < old_count && j < new_count;) {
		int order = by_place(&old[i], &new[j]);
		if (order == 0) {
			entries_match(old[i].entry, new[j].entry);
		}
		i += order <= 0;
		j += order >= 0;
	}
}

void sites_match(struct item_index *base, struct item_index *new, enum key key) {
	SCOPED struct place_list before = {0};
	SCOPED struct place_list after = {0};
	list_places(&before, base, key);
	list_places(&after, new, key);
	for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
		int order = by_module(&before.items[i], &after.items[j]);
		size_t i_end = order <= 0 ? module_end(&before, i) : i;
		size_t j_end = order >= 0 ? module_end(&after, j) : j;
		if (order == 0) {
			match_module(before.items + i, i_end - i, after.items + j, j_end - j);
		}
		i = i_end;
		j = j_end;
	}
}
