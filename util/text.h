#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

/* Makes untrusted bytes safe for each kind of output. All of these replace invalid UTF-8
 * with U+FFFD. */

#include <stdarg.h>

#include "util/buffer.h"

static inline const char *or_empty(const char *text) {
	return text != NULL ? text : "";
}

/* NULL is the same as "". */
static inline bool text_is_same(const char *a, const char *b) {
	return strcmp(or_empty(a), or_empty(b)) == 0;
}

/* A quoted JSON string that is also safe inside an HTML script element. */
void text_add_json(struct buffer *out, const char *text);

/* One line that cannot control a terminal: control characters become visible escapes. */
void text_add_printable(struct buffer *out, const char *text);
void text_format_printable(struct buffer *out, const char *format, va_list args) PRINTF(2, 0);

/* Valid UTF-8, otherwise unchanged. */
void text_add_utf8(struct buffer *out, const char *text);

/* Like text_add_printable(), with the `special` characters as character references, which make any
 * text inert in XML. */
void text_add_markup(struct buffer *out, const char *text, const char *special);

void text_add_base64(struct buffer *out, const uint8_t *bytes, size_t size);

/* Adds the bytes. Returns false if the text is not base64. */
bool text_take_base64(struct buffer *out, const char *text);

/* Reads up to 18 decimal digits, moves past them, and returns how many there were. The library has
 * no strtol(), which current headers turn into a symbol that an old glibc lacks. */
int text_take_digits(const char **text, uint64_t *value);

/* The length of the longest prefix of at most `limit` bytes that splits no character. */
size_t text_clip(const char *text, size_t length, size_t limit);

#endif
