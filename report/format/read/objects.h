#ifndef REPORT_FORMAT_READ_OBJECTS_H
#define REPORT_FORMAT_READ_OBJECTS_H

/* Reads the objects that report/format/fields.h describes, with their keys in any order. */

#include "report/format/fields.h"
#include "report/format/read/scanner.h"
#include "util/intern.h"

/* All zero is ready. The strings of the objects last until object_reader_finish(). */
struct object_reader {
	struct intern_table strings;
	struct type_cache *caches;
};

void object_reader_finish(struct object_reader *reader);

/* Reads the value of the member at hand into the object. Skips it if `field` is NULL. */
void object_scan_field(struct object_reader *reader, struct scanner *scanner,
                       const struct field *field, void *object);

/* Reads a whole object. A null counts as absent: SQL engines write an absent key so. */
void object_scan(struct object_reader *reader, struct scanner *scanner,
                 const struct object_type *type, void *object);

/* For a user that reads the members itself. The first gives the object its fallbacks. The second
 * steps to the next value, or returns false at the end; `*field` is that of the last member, and
 * becomes this one's. NULL stands for an unknown key. */
struct type_cache *object_begin(struct object_reader *reader, const struct object_type *type,
                                void *object);
bool object_next_member(struct type_cache *cache, struct scanner *scanner, size_t index,
                        const struct field **field);

/* Durations are bounded so that no sum over a frame can overflow. */
#define MAX_DURATION_NS (1000000 * NS_PER_S)

#endif
