#include "report/format/read/document.h"

#define MAX_RUN_SIZE ((size_t)8 << 20)

#define KEY_IS(literal) SLICE_IS(scanner->key, literal)

static void scan_run(struct document *document, struct scanner *scanner) {
	struct slice text = scan_skip(scanner);
	if (scanner->fault != SCAN_OK) {
		return;
	}
	json_decref(document->run);
	document->run = text.length > MAX_RUN_SIZE ? NULL : json_loadb(text.text, text.length, 0, NULL);
	double format = json_number_value(json_object_get(document->run, "format"));
	if (format < 1) {
		scanner_fail(scanner, "\"run\" must be an object with a \"format\" number");
	} else if (format > REPORT_FORMAT) {
		scanner_fail(
		    scanner,
		    "the report has format %g, and this glprof reads up to format %d: use a newer glprof",
		    format, REPORT_FORMAT);
	}
}

static void check_event(struct scanner *scanner, struct event *event, int64_t *sum_ns) {
	if (scanner->fault != SCAN_OK) {
		return;
	}
	if (event->calls == 0) {
		scanner_fail(scanner, "\"calls\" must be at least 1");
	} else if ((*sum_ns += event->duration_ns) > MAX_DURATION_NS) {
		scanner_fail(scanner, "the events of a frame last too long to be true");
	} else if (event->category == CATEGORY_COUNT) {
		event->category = category_of(event->keys[KEY_CALL], event->flags);
	}
}

static void scan_list(struct document *document, struct scanner *scanner, enum list_id id) {
	const struct object_type *type = frame_lists[id].type;
	struct buffer *items = &document->lists[id];
	int64_t sum_ns = 0;
	size_t count = 0;
	buffer_clear(items);
	for (; scan_element(scanner, count); count++) {
		void *item = buffer_room(items, type->size);
		items->count += type->size;
		scanner->key = (struct slice){type->noun, strlen(type->noun)};
		object_scan(&document->objects, scanner, type, item);
		if (type == &event_type) {
			check_event(scanner, item, &sum_ns);
		}
	}
	frame_list_set(&document->frame, id, (struct list_items){items->items, count});
}

/* Returns LIST_COUNT if the key is that of no list. */
static enum list_id find_list(struct slice key) {
	int id = 0;
	while (id < LIST_COUNT && name_index(&frame_lists[id].name, 1, key.text, key.length) < 0) {
		id++;
	}
	return id;
}

void document_scan(struct document *document, struct scanner *scanner) {
	struct frame *frame = &document->frame;
	struct type_cache *cache = object_begin(&document->objects, &frame_type, frame);
	const struct field *field = NULL;
	frame->source = frame->gpu = "";
	frame->foreign = true;
	json_decref(document->run);
	document->run = NULL;
	bool has_events = false;
	for (size_t i = 0; object_next_member(cache, scanner, i, &field); i++) {
		if (scan_null(scanner)) {
			continue;
		}
		enum list_id list = field == NULL ? find_list(scanner->key) : LIST_COUNT;
		frame->foreign &= !KEY_IS("frame");
		has_events |= list == LIST_EVENTS;
		if (list != LIST_COUNT) {
			scan_list(document, scanner, list);
		} else if (KEY_IS("run")) {
			scan_run(document, scanner);
		} else if (KEY_IS("memory")) {
			object_scan(&document->objects, scanner, &memory_type, &frame->memory);
		} else {
			object_scan_field(&document->objects, scanner, field, frame);
		}
	}
	if (scanner->fault == SCAN_OK && !has_events) {
		scanner->at--; /* at the closing brace: more text would not help */
		scanner_fail(scanner, "not a timing document: it has no \"events\"");
	}
}

void document_finish(struct document *document) {
	json_decref(document->run);
	object_reader_finish(&document->objects);
	for (int id = 0; id < LIST_COUNT; id++) {
		array_finish(&document->lists[id]);
	}
}
