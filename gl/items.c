#include "gl/items.h"

#define MANY_ITEMS 8192

struct item *item_table_get(struct item_table *table, const char *const keys[KEY_COUNT]) {
	struct item *item;
	HASH_FIND(hh, table->items, keys, sizeof(item->keys), item);
	if (item != NULL || HASH_COUNT(table->items) == MAX_ITEMS ||
	    (item = aligned_alloc(_Alignof(struct item), sizeof(*item))) == NULL) {
		return item;
	}
	memset(item, 0, sizeof(*item));
	memcpy(item->keys, keys, sizeof(item->keys));
	HASH_ADD(hh, table->items, keys, sizeof(item->keys), item);
	if (item->hh.tbl == NULL) {
		free(item);
		return NULL;
	}
	return item;
}

void item_table_remember(struct item_table *table, uint64_t digest, struct item *item) {
	struct item_slot *pair = &table->slots[item_slot_of(digest)];
	pair[1] = pair[0];
	pair[0] = (struct item_slot){digest, item};
}

void item_table_trim(struct item_table *table, uint32_t runs) {
	size_t count = HASH_COUNT(table->items);
	if (count == MAX_ITEMS || (count >= MANY_ITEMS && count / 4 > runs)) {
		item_table_finish(table);
		memset(table->slots, 0, sizeof(table->slots));
		table->epoch++;
	}
}

void item_table_finish(struct item_table *table) {
	HASH_RELEASE(table->items, free);
}
