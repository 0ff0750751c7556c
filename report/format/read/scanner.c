#include "report/format/read/scanner.h"

#include <stdarg.h>
#include <stdio.h>

#define MAX_TIME_MS 1e12

void scanner_start(struct scanner *scanner, const char *text, const char *end) {
	scanner->at = text;
	scanner->end = end;
	scanner->fault = SCAN_OK;
	scanner->key = (struct slice){"", 0};
}

void scanner_finish(struct scanner *scanner) {
	array_finish(&scanner->key_text);
	array_finish(&scanner->string_text);
}

void scanner_fail(struct scanner *scanner, const char *format, ...) {
	if (scanner->fault != SCAN_OK) {
		return;
	}
	/* Any fault at the very end may only be a token that is cut short. */
	scanner->fault = scanner->at >= scanner->end ? SCAN_NEEDS_MORE : SCAN_INVALID;
	scanner->fault_at = scanner->at;
	scanner->at = scanner->end;
	va_list args;
	va_start(args, format);
	vsnprintf(scanner->message, sizeof(scanner->message), format, args);
	va_end(args);
}

static void fail_value(struct scanner *scanner, const char *wanted) {
	scanner_fail(scanner, "\"%.*s\" must be %s", (int)min64((int64_t)scanner->key.length, 40),
	             scanner->key.text, wanted);
}

static inline char peek(struct scanner *scanner) {
	while (*scanner->at == ' ' || *scanner->at == '\n' || *scanner->at == '\r' ||
	       *scanner->at == '\t') {
		scanner->at++;
	}
	return *scanner->at;
}

static inline bool accept(struct scanner *scanner, char wanted) {
	if (peek(scanner) != wanted) {
		return false;
	}
	scanner->at++;
	return true;
}

static inline bool is_digit(char letter) {
	return letter >= '0' && letter <= '9';
}

static uint32_t scan_hex(struct scanner *scanner) {
	uint32_t code = 0;
	for (int i = 0; i < 4; i++) {
		char letter = (char)(*scanner->at | 0x20);
		if (!is_digit(*scanner->at) && (letter < 'a' || letter > 'f')) {
			scanner_fail(scanner, "a \\u escape needs four hexadecimal digits");
			return 0;
		}
		code = code << 4 | (uint32_t)(is_digit(letter) ? letter - '0' : letter - 'a' + 10);
		scanner->at++;
	}
	return code;
}

static void add_code_point(struct buffer *out, uint32_t code) {
	if (code == 0 || (code >= 0xd800 && code <= 0xdfff)) {
		code = 0xfffd;
	}
	static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
	size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
	unsigned char bytes[4];
	for (size_t i = size - 1; i > 0; i--, code >>= 6) {
		bytes[i] = (unsigned char)(0x80 | (code & 0x3f));
	}
	bytes[0] = (unsigned char)(leads[size] | code);
	buffer_add(out, bytes, size);
}

static void scan_escape(struct scanner *scanner, struct buffer *out) {
	static const char letters[] = "\"\\/bfnrt";
	static const char meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = memchr(letters, *scanner->at, sizeof(letters) - 1);
	if (letter != NULL) {
		scanner->at++;
		buffer_add(out, &meanings[letter - letters], 1);
		return;
	}
	if (!scan_literal(scanner, "u")) {
		scanner_fail(scanner, "unknown escape in a string");
		return;
	}
	uint32_t code = scan_hex(scanner);
	if (code >= 0xd800 && code < 0xdc00 && scan_literal(scanner, "\\u")) {
		uint32_t low = scan_hex(scanner);
		if (low >= 0xdc00 && low <= 0xdfff) {
			code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
		} else {
			add_code_point(out, code);
			code = low;
		}
	}
	add_code_point(out, code);
}

static inline struct slice scan_plain(struct scanner *scanner) {
	const char *start = scanner->at;
	const char *at = start;
	while (*at != '"' && *at != '\\' && (unsigned char)*at >= ' ') {
		at++;
	}
	scanner->at = at;
	return (struct slice){start, (size_t)(at - start)};
}

/* After the opening quote. Only strings with escapes are copied, into `out`. */
static struct slice scan_string_body(struct scanner *scanner, struct buffer *out) {
	struct slice plain = scan_plain(scanner);
	if (scan_literal(scanner, "\"")) {
		return plain;
	}
	buffer_clear(out);
	buffer_add(out, plain.text, plain.length);
	while (scan_literal(scanner, "\\")) {
		scan_escape(scanner, out);
		plain = scan_plain(scanner);
		buffer_add(out, plain.text, plain.length);
	}
	if (out->failed || !scan_literal(scanner, "\"")) {
		scanner_fail(scanner, out->failed ? "out of memory" : "a string is not closed");
		return (struct slice){"", 0};
	}
	return (struct slice){out->items, out->count};
}

struct slice scan_string(struct scanner *scanner) {
	if (!accept(scanner, '"')) {
		fail_value(scanner, "a string");
		return (struct slice){"", 0};
	}
	return scan_string_body(scanner, &scanner->string_text);
}

static inline bool next_item(struct scanner *scanner, size_t index, char open, char close) {
	if (index == 0 && !accept(scanner, open)) {
		fail_value(scanner, open == '{' ? "an object" : "a list");
		return false;
	}
	if (accept(scanner, close)) {
		return false;
	}
	if (index > 0 && !accept(scanner, ',')) {
		scanner_fail(scanner, "expected ',' or '%c'", close);
		return false;
	}
	return true;
}

bool scan_member(struct scanner *scanner, size_t index) {
	if (!next_item(scanner, index, '{', '}')) {
		return false;
	}
	if (!accept(scanner, '"')) {
		scanner_fail(scanner, "expected a key in double quotes");
		return false;
	}
	scanner->key = scan_string_body(scanner, &scanner->key_text);
	if (!accept(scanner, ':')) {
		scanner_fail(scanner, "expected ':' after a key");
		return false;
	}
	return true;
}

bool scan_element(struct scanner *scanner, size_t index) {
	return next_item(scanner, index, '[', ']');
}

static bool skip_digits(struct scanner *scanner) {
	const char *start = scanner->at;
	while (is_digit(*scanner->at)) {
		scanner->at++;
	}
	return scanner->at > start;
}

/* Any JSON number. The process keeps the C locale for numbers, so strtod() is safe. */
static bool scan_number(struct scanner *scanner, double *value) {
	peek(scanner);
	const char *start = scanner->at;
	(void)scan_literal(scanner, "-");
	if (!skip_digits(scanner) || (scan_literal(scanner, ".") && !skip_digits(scanner))) {
		return false;
	}
	if (scan_literal(scanner, "e") || scan_literal(scanner, "E")) {
		(void)(scan_literal(scanner, "+") || scan_literal(scanner, "-"));
		if (!skip_digits(scanner)) {
			return false;
		}
	}
	*value = strtod(start, NULL);
	return true;
}

static inline const char *read_digits(const char *at, int most, uint64_t *value) {
	for (; most > 0 && is_digit(*at); most--, at++) {
		*value = *value * 10 + (uint64_t)(*at - '0');
	}
	return at;
}

static inline bool ends_number(char letter) {
	return letter == ',' || letter == '}';
}

uint64_t scan_uint(struct scanner *scanner, uint64_t largest) {
	uint64_t value = 0;
	const char *end = read_digits(scanner->at, 18, &value);
	if (LIKELY(end > scanner->at && ends_number(*end) && value <= largest)) {
		scanner->at = end;
		return value;
	}
	double number;
	if (!scan_number(scanner, &number) || number < 0 || number > (double)largest ||
	    number >= 0x1p63 || number != (double)(uint64_t)number) {
		fail_value(scanner, "a whole number, not negative and not too large");
		return 0;
	}
	return (uint64_t)number;
}

int64_t scan_ms(struct scanner *scanner) {
	static const uint64_t scale[] = {1000000, 100000, 10000, 1000, 100, 10, 1};
	uint64_t digits = 0;
	const char *point = read_digits(scanner->at, 11, &digits);
	if (LIKELY(point > scanner->at && *point == '.')) {
		const char *end = read_digits(point + 1, 6, &digits);
		if (LIKELY(end > point + 1 && ends_number(*end))) {
			scanner->at = end;
			return (int64_t)(digits * scale[end - point - 1]);
		}
	}
	double ms;
	if (!scan_number(scanner, &ms) || ms < 0 || ms >= MAX_TIME_MS) {
		fail_value(scanner, "a time in milliseconds, not negative and not too large");
		return 0;
	}
	return __builtin_llround(ms * 1e6);
}

static bool scan_word(struct scanner *scanner, const char *word) {
	if (peek(scanner) != *word) {
		return false;
	}
	for (const char *letter = word; *letter != '\0'; letter++, scanner->at++) {
		if (*scanner->at != *letter) {
			scanner_fail(scanner, "expected %s", word);
			return false;
		}
	}
	return true;
}

bool scan_bool(struct scanner *scanner) {
	if (scan_word(scanner, "true")) {
		return true;
	}
	if (!scan_word(scanner, "false")) {
		fail_value(scanner, "true or false");
	}
	return false;
}

bool scan_null(struct scanner *scanner) {
	return scan_word(scanner, "null");
}

static void skip_value(struct scanner *scanner, int depth) {
	double number;
	char first = peek(scanner);
	if (depth > SCANNER_MAX_DEPTH) {
		scanner_fail(scanner, "values are nested more than %d deep", SCANNER_MAX_DEPTH);
	} else if (first == '{' || first == '[') {
		for (size_t i = 0; first == '{' ? scan_member(scanner, i) : scan_element(scanner, i); i++) {
			skip_value(scanner, depth + 1);
		}
	} else if (first == '"') {
		scan_string(scanner);
	} else if (first == 't' || first == 'f') {
		scan_bool(scanner);
	} else if (!scan_null(scanner) && !scan_number(scanner, &number)) {
		scanner_fail(scanner, "expected a JSON value");
	}
}

struct slice scan_skip(struct scanner *scanner) {
	peek(scanner);
	const char *start = scanner->at;
	skip_value(scanner, 1);
	return (struct slice){start, (size_t)(scanner->at - start)};
}
