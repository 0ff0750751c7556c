#include "util/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_printf(struct buffer *buffer, const char *format, ...) {
	va_list args;
	va_start(args, format);
	int size = vsnprintf(NULL, 0, format, args);
	va_end(args);
	char *room = size < 0 ? NULL : buffer_room(buffer, (size_t)size);
	if (room == NULL) {
		return;
	}
	va_start(args, format);
	vsnprintf(room, (size_t)size + 1, format, args);
	va_end(args);
	buffer->count += (size_t)size;
}

void buffer_add_uint(struct buffer *buffer, uint64_t value) {
	char digits[20];
	size_t at = sizeof(digits);
	do {
		digits[--at] = (char)('0' + value % 10);
		value /= 10;
	} while (value > 0);
	buffer_add(buffer, digits + at, sizeof(digits) - at);
}

void buffer_add_ms(struct buffer *buffer, int64_t ns) {
	ns = max64(ns, 0);
	buffer_add_uint(buffer, (uint64_t)(ns / NS_PER_MS));
	char fraction[7] = {'.'};
	uint32_t rest = (uint32_t)(ns % NS_PER_MS);
	for (size_t i = 6; i > 0; i--) {
		fraction[i] = (char)('0' + rest % 10);
		rest /= 10;
	}
	/* One decimal stays, so that SQL engines always infer a floating-point type. */
	size_t size = sizeof(fraction);
	while (size > 2 && fraction[size - 1] == '0') {
		size--;
	}
	buffer_add(buffer, fraction, size);
}
