#ifndef UTIL_BUFFER_H
#define UTIL_BUFFER_H

#include "util/array.h"

/* Bytes under construction; all zero is empty. After a failed allocation `failed` is
 * set and the content is incomplete, so one check at the end is enough. */
struct buffer {
	char *items;
	size_t count, capacity;
	bool failed;
};

/* Returns room for `size` more bytes, without counting them, or NULL. */
static inline char *buffer_room(struct buffer *buffer, size_t size) {
	if (!array_reserve(buffer, buffer->count + size + 1)) {
		buffer->failed = true;
		return NULL;
	}
	return buffer->items + buffer->count;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t size) {
	char *room = buffer_room(buffer, size);
	if (room != NULL && size > 0) {
		memcpy(room, bytes, size);
		buffer->count += size;
	}
}

static inline void buffer_add_text(struct buffer *buffer, const char *text) {
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_clear(struct buffer *buffer) {
	buffer->count = 0;
	buffer->failed = false;
}

/* The content as a C string, valid until the buffer changes. */
static inline const char *buffer_text(struct buffer *buffer) {
	char *end = buffer_room(buffer, 0);
	if (end == NULL) {
		return "";
	}
	*end = '\0';
	return buffer->items;
}

/* Loops over the strings of a buffer in which each ends with a NUL. */
#define BUFFER_EACH_STRING(string, buffer) \
	for (const char *(string) = (buffer)->items; \
	     (string) != NULL && (string) < (buffer)->items + (buffer)->count; \
	     (string) += strlen(string) + 1)

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF(2, 3);
void buffer_add_uint(struct buffer *buffer, uint64_t value);

/* Adds `ns` as milliseconds: a decimal point in every locale, at most six decimals,
 * never an exponent. Negative times become 0. */
void buffer_add_ms(struct buffer *buffer, int64_t ns);

#endif
