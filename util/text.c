#include "util/text.h"

#include <stdio.h>

#define REPLACEMENT "\xef\xbf\xbd"

/* Returns the size of the character at `text`, or 0 if it is not valid UTF-8. */
static size_t decode(const char *text, uint32_t *code) {
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	if (bytes[0] < 0x80) {
		*code = bytes[0];
		return 1;
	}
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) {
		return 0;
	}
	size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	*code = bytes[0] & (0x7fU >> size);
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80) {
			return 0;
		}
		*code = *code << 6 | (bytes[i] & 0x3fU);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return *code < smallest[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

/* C0 and C1 controls, line separators, and marks that reorder the text around them. */
static bool is_control(uint32_t code) {
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

/* Printable ASCII that no kind of output escapes. */
static const bool is_plain[256] = {
    [' ' ... '!'] = true, ['#' ... ';'] = true, ['=' ... '['] = true, [']' ... '~'] = true};

/* Copies `text`; `escape` may write a character in its own way, and then returns true. */
static inline void convert(struct buffer *out, const char *text,
                           bool (*escape)(struct buffer *, uint32_t)) {
	while (*text != '\0') {
		const char *plain = text;
		while (is_plain[(unsigned char)*text]) {
			text++;
		}
		buffer_add(out, plain, (size_t)(text - plain));
		if (*text == '\0') {
			return;
		}
		uint32_t code;
		size_t size = decode(text, &code);
		if (size == 0) {
			buffer_add_text(out, REPLACEMENT);
			size = 1;
		} else if (escape == NULL || !escape(out, code)) {
			buffer_add(out, text, size);
		}
		text += size;
	}
}

static bool escape_json(struct buffer *out, uint32_t code) {
	if (code == '"' || code == '\\') {
		buffer_add_text(out, code == '"' ? "\\\"" : "\\\\");
	} else if (code == '<' || is_control(code)) {
		buffer_printf(out, "\\u%04x", (unsigned)code);
	} else {
		return false;
	}
	return true;
}

static bool escape_control(struct buffer *out, uint32_t code) {
	if (code == '\n' || code == '\t') {
		buffer_add_text(out, code == '\n' ? "\\n" : "\\t");
	} else if (is_control(code)) {
		buffer_printf(out, code < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)code);
	} else {
		return false;
	}
	return true;
}

void text_add_json(struct buffer *out, const char *text) {
	buffer_add_text(out, "\"");
	convert(out, text, escape_json);
	buffer_add_text(out, "\"");
}

void text_add_printable(struct buffer *out, const char *text) {
	convert(out, text, escape_control);
}

void text_add_utf8(struct buffer *out, const char *text) {
	convert(out, text, NULL);
}

void text_add_markup(struct buffer *out, const char *text, const char *special) {
	SCOPED struct buffer printable = {0};
	text_add_printable(&printable, text);
	for (const char *at = buffer_text(&printable); *at != '\0'; at++) {
		if (strchr(special, *at) != NULL) {
			buffer_printf(out, "&#%d;", *at);
		} else {
			buffer_add(out, at, 1);
		}
	}
	out->failed |= printable.failed;
}

size_t text_clip(const char *text, size_t length, size_t limit) {
	if (length <= limit) {
		return length;
	}
	for (int back = 0; back < 3 && limit > 0 && (text[limit] & 0xc0) == 0x80; back++) {
		limit--;
	}
	return limit;
}

int text_take_digits(const char **text, uint64_t *value) {
	int digits = 0;
	for (*value = 0; **text >= '0' && **text <= '9' && digits < 18; (*text)++, digits++) {
		*value = *value * 10 + (uint64_t)(**text - '0');
	}
	return digits;
}

void text_format_printable(struct buffer *out, const char *format, va_list args) {
	char *text;
	if (vasprintf(&text, format, args) >= 0) {
		text_add_printable(out, text);
		free(text);
	}
}

static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool text_take_base64(struct buffer *out, const char *text) {
	size_t length = strspn(text, base64_digits);
	uint32_t bits = 0;
	for (size_t i = 0; i < length; i++) {
		bits = bits << 6 | (uint32_t)(strchr(base64_digits, text[i]) - base64_digits);
		buffer_add(out, &(uint8_t){(uint8_t)(bits >> (6 - 2 * (i % 4)))}, i % 4 > 0);
	}
	return text[length + strspn(text + length, "=")] == '\0';
}

void text_add_base64(struct buffer *out, const uint8_t *bytes, size_t size) {
	for (size_t at = 0; at < size; at += 3) {
		uint32_t bits = 0;
		for (size_t i = 0; i < 3; i++) {
			bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
		}
		for (size_t i = 0; i < 4; i++) {
			buffer_add(out, at + i <= size ? &base64_digits[bits >> (18 - 6 * i) & 63] : "=", 1);
		}
	}
}
