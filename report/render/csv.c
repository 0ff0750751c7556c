#include "report/format/fields.h"
#include "report/render/export.h"
#include "util/text.h"

/* Scripts may rely on the places of these columns. Further fields follow in their tables' order. */
static const char *const first_of_frame[] = {"frame", "context", "timing", "frameMs"};
static const char *const first_of_event[] = {
    "eventId",  "category", "flags",     "calls",     "startMs", "gpuDurationMs",
    "name",     "program",  "label",     "group",     "target",  "site",
    "location", "vertices", "instances", "workGroups"};

struct columns {
	struct column {
		const struct object_type *type;
		const struct field *field;
	} items[2 * MAX_FIELDS];
	size_t count;
};

static void add_named(struct columns *columns, const struct object_type *type,
                      const char *const *names, size_t count) {
	for (size_t i = 0; i < count; i++) {
		columns->items[columns->count++] =
		    (struct column){type, field_find(type, names[i], strlen(names[i]))};
	}
}

static void add_others(struct columns *columns, const struct object_type *type,
                       const char *const *names, size_t count) {
	EACH_FIELD (field, type) {
		if (!(field->traits & NOT_IN_CSV) &&
		    name_index(names, (int)count, field->name, field->name_length) < 0) {
			columns->items[columns->count++] = (struct column){type, field};
		}
	}
}

static const struct columns *all_columns(void) {
	static struct columns columns;
	if (columns.count == 0) {
		add_named(&columns, &frame_type, first_of_frame, LENGTH(first_of_frame));
		add_named(&columns, &event_type, first_of_event, LENGTH(first_of_event));
		add_others(&columns, &event_type, first_of_event, LENGTH(first_of_event));
		add_others(&columns, &frame_type, first_of_frame, LENGTH(first_of_frame));
	}
	return &columns;
}

void csv_add_header(struct buffer *out) {
	const struct columns *columns = all_columns();
	for (size_t i = 0; i < columns->count; i++) {
		buffer_add_text(out, columns->items[i].field->name);
		buffer_add_text(out, i + 1 < columns->count ? "," : "\n");
	}
}

/* A spreadsheet runs a cell that starts like a formula; a leading apostrophe keeps it text. */
static void add_text(struct buffer *out, struct buffer *scratch, const char *text) {
	buffer_clear(scratch);
	text_add_printable(scratch, text);
	const char *safe = buffer_text(scratch);
	char first = safe[strspn(safe, " ")];
	bool formula = first == '=' || first == '+' || first == '-' || first == '@';
	bool quoted = formula || strpbrk(safe, "\",;") != NULL;
	buffer_add_text(out, formula ? "\"'" : quoted ? "\"" : "");
	for (const char *quote; (quote = strchr(safe, '"')) != NULL; safe = quote + 1) {
		buffer_add(out, safe, (size_t)(quote - safe));
		buffer_add_text(out, "\"\"");
	}
	buffer_add_text(out, safe);
	buffer_add_text(out, quoted ? "\"" : "");
}

static void add_cell(struct buffer *out, struct buffer *scratch, const struct field *field,
                     const void *object) {
	char room[FIELD_TEXT_SIZE];
	if (!field_has_value(field, object)) {
		return;
	}
	if (field_is_text(field)) {
		add_text(out, scratch, field_text(field, object, room));
	} else {
		field_add_json(out, field, object);
	}
}

void csv_add_frame(struct buffer *out, const struct frame *frame) {
	const struct columns *columns = all_columns();
	SCOPED struct buffer scratch = {0};
	for (size_t row = 0; row < frame->event_count; row++) {
		for (size_t i = 0; i < columns->count; i++) {
			struct column column = columns->items[i];
			if (column.type == &event_type) {
				add_cell(out, &scratch, column.field, &frame->events[row]);
			} else if (frame_has_field(frame, column.field)) {
				add_cell(out, &scratch, column.field, frame);
			}
			buffer_add_text(out, i + 1 < columns->count ? "," : "\n");
		}
	}
}
