#include "util/memory.h"

void (*memory_handler)(void);

void *memory_checked(void *block) {
	if (block == NULL && memory_handler != NULL) {
		memory_handler();
	}
	return block;
}

void *xcalloc(size_t count, size_t size) {
	void *block = memory_checked(calloc(count > 0 ? count : 1, size));
	if (block == NULL) {
		abort();
	}
	return block;
}

char *xstrdup(const char *text) {
	return memcpy(xcalloc(strlen(text) + 1, 1), text, strlen(text));
}
