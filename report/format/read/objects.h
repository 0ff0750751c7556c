#ifndef REPORT_FORMAT_READ_OBJECTS_H
#define REPORT_FORMAT_READ_OBJECTS_H

/* Reads the objects that report/format/fields.h describes, with their keys in any order. */

#include "report/format/fields.h"
#include "report/format/read/scanner.h"
#include "util/intern.h"

/* All zero is ready. The strings of the objects last until object_reader_finish(). */
struct object_reader {
	struct intern_table strings;
	struct event_cache *cache;
};

void object_reader_finish(struct object_reader *reader);

/* Reads the value of the member at hand into the object. Skips it if `field` is NULL. */
void object_scan_field(struct object_reader *reader, struct scanner *scanner,
                       const struct field *field, void *object);

/* Reads a whole object. A null counts as absent: SQL engines write an absent key so. */
void object_scan(struct object_reader *reader, struct scanner *scanner,
                 const struct object_type *type, void *object);

/* The same for an event, but several times as fast in a long report. */
void object_scan_event(struct object_reader *reader, struct scanner *scanner, struct event *event);

/* Durations are bounded so that no sum over a frame can overflow. */
#define MAX_DURATION_NS (1000000 * NS_PER_S)

#endif
