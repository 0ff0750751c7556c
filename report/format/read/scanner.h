#ifndef REPORT_FORMAT_READ_SCANNER_H
#define REPORT_FORMAT_READ_SCANNER_H

/* A pull scanner for JSON in memory. Tree-building parsers read about a quarter of the
 * events a second that long reports need, so frames are scanned straight into the model.
 *
 * The first fault sticks: later calls return false or zero, so callers check once. */

#include "util/buffer.h"

#define SCANNER_MAX_DEPTH 32
#define SCANNER_PADDING 32 /* zero bytes that must follow the text */

enum scan_fault { SCAN_OK, SCAN_NEEDS_MORE, SCAN_INVALID };

struct slice {
	const char *text;
	size_t length;
};

struct scanner {
	const char *at, *end;
	enum scan_fault fault;
	const char *fault_at;
	char message[160];
	struct slice key; /* of the member being read, for messages */
	struct buffer key_text, string_text;
};

#define SLICE_IS(slice, literal) \
	((slice).length == sizeof(literal) - 1 && \
	 memcmp((slice).text, literal, sizeof(literal) - 1) == 0)

void scanner_start(struct scanner *scanner, const char *text, const char *end);
void scanner_finish(struct scanner *scanner);
void scanner_fail(struct scanner *scanner, const char *format, ...) PRINTF(2, 3);

/* Steps over the literal if it comes next, exactly so. */
#define scan_literal(scanner, literal) \
	(memcmp((scanner)->at, literal, sizeof(literal) - 1) == 0 && \
	 ((scanner)->at += sizeof(literal) - 1, true))

/* Loop conditions: `for (size_t i = 0; scan_member(s, i); i++)` reads an object, with each
 * key in `s->key`; scan_element() reads a list. The body must read or skip the value. */
bool scan_member(struct scanner *scanner, size_t index);
bool scan_element(struct scanner *scanner, size_t index);

/* Valid until the next string is scanned. NUL characters become U+FFFD. */
struct slice scan_string(struct scanner *scanner);
uint64_t scan_uint(struct scanner *scanner, uint64_t largest);
/* Reads milliseconds, returns nanoseconds. */
int64_t scan_ms(struct scanner *scanner);
bool scan_bool(struct scanner *scanner);
/* Steps over a null if one comes next. */
bool scan_null(struct scanner *scanner);
/* Steps over any value, and returns its text. */
struct slice scan_skip(struct scanner *scanner);

#endif
