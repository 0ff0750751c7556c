#ifndef REPORT_FORMAT_FIELDS_H
#define REPORT_FORMAT_FIELDS_H

/* The keys of a report, as tables. The writer, the reader, CSV, the traces and the page all go by
 * them. A new key needs a member in frame.h, a row in fields.c, an entry in
 * docs/report.schema.json, and the code that measures it. */

#include <string.h>

#include "report/format/frame.h"
#include "util/buffer.h"

#define MAX_FIELDS 32 /* of an object in a frame, for which the reader keeps a bit each */

enum field_type {
	FIELD_TEXT,     /* a string pointer; NULL where absent */
	FIELD_NUMBER,   /* uint32_t or uint64_t */
	FIELD_MOMENT,   /* nanoseconds in the model, milliseconds in the file */
	FIELD_DURATION, /* the same */
	FIELD_KEYWORD,  /* a uint8_t that picks one of `words` */
	FIELD_BITS,     /* a uint8_t with a bit for each of `words` */
	FIELD_BOOL,
};

enum field_trait {
	FIELD_ALWAYS = 1 << 0,   /* written even when it has its fallback value */
	FIELD_REQUIRED = 1 << 1, /* an object without it is refused */
	FIELD_REPEATS = 1 << 2,  /* many objects of a run have the same value */
	FIELD_FOREIGN = 1 << 3,  /* a frame has it even if it comes from another tool */
	FIELD_SUPPLIED = 1 << 4, /* the reader makes it up for such a frame */
	NOT_IN_CSV = 1 << 5,
	NOT_IN_TRACES = 1 << 6,   /* as an argument of the slice */
	NOT_IN_PAGE = 1 << 7,     /* among the facts that it lists */
	FIELD_ENDS_LINE = 1 << 8, /* says how the run stands, and is added once that is known */
	NOT_SHOWN = NOT_IN_CSV | NOT_IN_TRACES | NOT_IN_PAGE,
};

struct field {
	const char *name;
	const char *prefix; /* ,"name": */
	uint8_t name_length, type, size;
	uint16_t offset;
	unsigned traits;
	int64_t fallback; /* the value of a key that is absent */
	const char *const *words;
	int word_count;
	const char *no_bits; /* the word for none of the bits */
};

#define PREFIX_LENGTH(field) ((size_t)(field)->name_length + 4)

struct object_type {
	const char *noun; /* "an event", for messages */
	size_t size;
	const struct field *fields;
	size_t field_count;
};

#define EACH_FIELD(field, type) \
	for (const struct field *(field) = (type)->fields; \
	     (field) < (type)->fields + (type)->field_count; (field)++)

extern const struct object_type frame_type, event_type, memory_type;

/* The lists that a frame has, in the order in which they are written. */
enum list_id {
	LIST_STALLS,
	LIST_ALLOCATIONS,
	LIST_MODULES,
	LIST_DESCRIPTIONS,
	LIST_TEXTURES,
	LIST_STACKS,
	LIST_SAMPLES,
	LIST_EVENTS,
	LIST_TALLY,
	LIST_COUNT
};

struct frame_list {
	const char *name;
	const struct object_type *type;
	size_t items_offset, count_offset;
};

extern const struct frame_list frame_lists[LIST_COUNT];

struct list_items {
	void *items;
	size_t count;
};

struct list_items frame_list_get(const struct frame *frame, enum list_id id);
void frame_list_set(struct frame *frame, enum list_id id, struct list_items list);

/* NULL if there is no such field. */
const struct field *field_find(const struct object_type *type, const char *name, size_t length);

/* Gives every field its fallback, and zeroes the other members. */
void object_init(const struct object_type *type, void *object);

/* The value of any field as a number; that of a text is its address. */
static inline int64_t field_get(const struct field *field, const void *object) {
	const char *at = (const char *)object + field->offset;
	int64_t wide;
	uint32_t narrow;
	switch (field->size) {
	case sizeof(wide):
		memcpy(&wide, at, sizeof(wide));
		return wide;
	case sizeof(narrow):
		memcpy(&narrow, at, sizeof(narrow));
		return narrow;
	default:
		return *(const uint8_t *)at;
	}
}

static inline void field_set(const struct field *field, void *object, int64_t value) {
	char *at = (char *)object + field->offset;
	uint32_t narrow = (uint32_t)value;
	switch (field->size) {
	case sizeof(value):
		memcpy(at, &value, sizeof(value));
		break;
	case sizeof(narrow):
		memcpy(at, &narrow, sizeof(narrow));
		break;
	default:
		*(uint8_t *)at = (uint8_t)value;
	}
}

/* Whether the writer puts it in the file. */
static inline bool field_is_present(const struct field *field, const void *object) {
	return field_get(field, object) != field->fallback ||
	       (field->traits & FIELD_ALWAYS && field->type != FIELD_TEXT);
}

/* Whether there is something to show: an absent count of calls still means 1. */
static inline bool field_has_value(const struct field *field, const void *object) {
	return field_is_present(field, object) || field->fallback > 0;
}

static inline bool frame_has_field(const struct frame *frame, const struct field *field) {
	return !frame->foreign || field->traits & (FIELD_FOREIGN | FIELD_SUPPLIED);
}

/* Whether it is a JSON string. */
static inline bool field_is_text(const struct field *field) {
	return field->type == FIELD_TEXT || field->type == FIELD_KEYWORD || field->type == FIELD_BITS;
}

static inline bool field_is_time(const struct field *field) {
	return field->type == FIELD_MOMENT || field->type == FIELD_DURATION;
}

#define FIELD_TEXT_SIZE 128

/* The value of a field that is text. It may lie in `room`. */
const char *field_text(const struct field *field, const void *object, char room[FIELD_TEXT_SIZE]);

/* Adds the value as JSON, in any locale. */
void field_add_json(struct buffer *out, const struct field *field, const void *object);

#endif
