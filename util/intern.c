#include "util/intern.h"

#include "util/hash.h"

struct interned {
	UT_hash_handle hh;
	uint32_t index;
	char text[];
};

const char *intern(struct intern_table *table, const char *text, size_t length, size_t max_bytes) {
	struct interned *entry;
	HASH_FIND(hh, table->strings, text, length, entry);
	if (entry != NULL) {
		return entry->text;
	}
	size_t size = sizeof(*entry) + length + 1;
	if (table->bytes + size > max_bytes || (entry = memory_checked(malloc(size))) == NULL) {
		return NULL;
	}
	memcpy(entry->text, text, length);
	entry->text[length] = '\0';
	entry->index = HASH_COUNT(table->strings);
	HASH_ADD_KEYPTR(hh, table->strings, entry->text, length, entry);
	if (entry->hh.tbl == NULL) {
		free(entry);
		return NULL;
	}
	table->bytes += size;
	return entry->text;
}

uint32_t intern_index(const char *interned) {
	return ((const struct interned *)(interned - offsetof(struct interned, text)))->index;
}

void intern_table_finish(struct intern_table *table) {
	HASH_RELEASE(table->strings, free);
	table->bytes = 0;
}
