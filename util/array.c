#include "util/array.h"

bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
	if (wanted > SIZE_MAX / 2 / item_size) {
		return false;
	}
	size_t grown = *capacity > 0 ? *capacity : 8;
	while (grown < wanted) {
		grown *= 2;
	}
	void *block;
	memcpy(&block, items, sizeof(block));
	block = memory_checked(realloc(block, grown * item_size));
	if (block == NULL) {
		return false;
	}
	memcpy(items, &block, sizeof(block));
	*capacity = grown;
	return true;
}
