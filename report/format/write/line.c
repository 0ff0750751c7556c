#include "report/format/write/line.h"

#include "report/format/fields.h"
#include "util/hash.h"

#define CACHE_SLOTS 128

/* Adds the fields whose traits, of those in `mask`, are `wanted`; each after a comma. */
static void add_fields(struct buffer *out, const struct object_type *type, const void *object,
                       unsigned mask, unsigned wanted) {
	EACH_FIELD (field, type) {
		if ((field->traits & mask) == wanted && field_is_present(field, object)) {
			buffer_add(out, field->prefix, PREFIX_LENGTH(field));
			field_add_json(out, field, object);
		}
	}
}

/* Makes an object of the members from `start` on: their first comma becomes its brace. */
static void close_object(struct buffer *out, size_t start) {
	if (out->items != NULL && out->count > start) {
		out->items[start] = '{';
	} else {
		buffer_add_text(out, "{");
	}
	buffer_add_text(out, "}");
}

static void add_object(struct buffer *out, const struct object_type *type, const void *object) {
	size_t start = out->count;
	add_fields(out, type, object, 0, 0);
	close_object(out, start);
}

static bool repeats(const struct event *a, const struct event *b) {
	EACH_FIELD (field, &event_type) {
		if (field->traits & FIELD_REPEATS && field_get(field, a) != field_get(field, b)) {
			return false;
		}
	}
	return true;
}

/* The fields that repeat stand together, so that deflate can take them in one piece. Escaping them
 * is most of the work, so what the line already holds is copied. */
static void add_events(struct buffer *out, const struct event *events, size_t count) {
	struct {
		const struct event *event;
		size_t at, size;
	} written[CACHE_SLOTS] = {0};
	for (const struct event *event = events; count-- > 0; event++) {
		size_t start = out->count;
		add_fields(out, &event_type, event, FIELD_REPEATS, 0);
		size_t slot = XXH3_64bits(event->keys, sizeof(event->keys)) % CACHE_SLOTS;
		size_t at = out->count;
		if (written[slot].event == NULL || !repeats(written[slot].event, event)) {
			add_fields(out, &event_type, event, FIELD_REPEATS, FIELD_REPEATS);
			written[slot].event = event;
			written[slot].at = at;
			written[slot].size = out->count - at;
		} else if (buffer_room(out, written[slot].size) != NULL) {
			buffer_add(out, out->items + written[slot].at, written[slot].size);
		}
		close_object(out, start);
		buffer_add_text(out, count > 0 ? "," : "");
	}
}

static void add_list(struct buffer *out, const struct frame *frame, enum list_id id) {
	const struct object_type *type = frame_lists[id].type;
	struct list_items list = frame_list_get(frame, id);
	if (id != LIST_EVENTS && (list.count == 0 || frame->foreign)) {
		return;
	}
	buffer_add_text(out, ",\"");
	buffer_add_text(out, frame_lists[id].name);
	buffer_add_text(out, "\":[");
	if (id == LIST_EVENTS) {
		add_events(out, list.items, list.count);
	}
	for (size_t i = 0; id != LIST_EVENTS && i < list.count; i++) {
		buffer_add_text(out, i > 0 ? "," : "");
		add_object(out, type, (const char *)list.items + i * type->size);
	}
	buffer_add_text(out, "]");
}

static void add_ms(struct buffer *out, const char *before, int64_t ns) {
	buffer_add_text(out, before);
	buffer_add_ms(out, ns);
}

static void add_summary(struct buffer *out, const struct frame *frame) {
	struct frame_totals totals = frame_totals(frame);
	add_ms(out, ",\"summary\":{\"computeMs\":", totals.category_ns[CATEGORY_COMPUTE]);
	add_ms(out, ",\"renderMs\":", totals.category_ns[CATEGORY_RENDER]);
	add_ms(out, ",\"barrierMs\":", totals.category_ns[CATEGORY_BARRIER]);
	add_ms(out, ",\"totalMs\":", totals.total_ns);
	buffer_add_text(out, ",\"eventCount\":");
	buffer_add_uint(out, frame->event_count);
	buffer_add_text(out, "}");
}

void line_add_frame(struct buffer *out, const struct frame *frame, const char *run) {
	size_t start = out->count;
	add_fields(out, &frame_type, frame, FIELD_FOREIGN, FIELD_FOREIGN);
	/* Early in the line, so that a newer format is refused before one of its keys is. */
	if (run != NULL) {
		buffer_add_text(out, ",\"run\":");
		buffer_add_text(out, run);
	}
	if (!frame->foreign) {
		add_fields(out, &frame_type, frame, FIELD_FOREIGN, 0);
	}
	if (!frame->foreign && frame->memory.resident_bytes != 0) {
		buffer_add_text(out, ",\"memory\":");
		add_object(out, &memory_type, &frame->memory);
	}
	for (int id = 0; id < LIST_COUNT; id++) {
		add_list(out, frame, id);
	}
	add_summary(out, frame);
	close_object(out, start);
	buffer_add_text(out, "\n");
}

void line_append_tally(struct buffer *out, struct tally_entry *entries, size_t count) {
	out->count -= strlen("}\n");
	add_list(out, &(struct frame){.tally = entries, .tally_count = count}, LIST_TALLY);
	buffer_add_text(out, "}\n");
}

void line_append_state(struct buffer *out, const struct frame *state) {
	out->count -= strlen("}\n");
	add_fields(out, &frame_type, state, FIELD_ENDS_LINE, FIELD_ENDS_LINE);
	buffer_add_text(out, "}\n");
}
