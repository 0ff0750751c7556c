#ifndef REPORT_READ_FIELDS_H
#define REPORT_READ_FIELDS_H

/* Readers of single values, shared by the parts of a document. */

#include "report/read/document.h"

#define KEY_IS(literal) SLICE_IS(scanner->key, literal)

/* Durations are bounded so that no sum over a frame can overflow. */
#define MAX_DURATION_NS (1000000 * NS_PER_S)

static inline const char *scan_interned(struct document *document, struct scanner *scanner) {
	struct slice text = scan_string(scanner);
	const char *copy = intern(&document->strings, text.text, text.length, SIZE_MAX);
	if (copy == NULL) {
		scanner_fail(scanner, "out of memory");
	}
	return copy;
}

static inline uint8_t scan_keyword(struct scanner *scanner, const char *const *names, int count) {
	struct slice word = scan_string(scanner);
	int index = name_index(names, count, word.text, word.length);
	if (index < 0) {
		scanner_fail(scanner, "\"%.*s\" has the unknown value \"%.*s\"", (int)scanner->key.length,
		             scanner->key.text, (int)min64((int64_t)word.length, 40), word.text);
		return 0;
	}
	return (uint8_t)index;
}

static inline uint32_t scan_uint32(struct scanner *scanner) {
	return (uint32_t)scan_uint(scanner, UINT32_MAX);
}

/* Reads the list of events into `document->events`. */
void events_scan(struct document *document, struct scanner *scanner);
void events_finish(struct document *document);

#endif
