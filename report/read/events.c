#include "report/read/fields.h"
#include "util/hash.h"

#define TAIL_SLOTS 4096
#define MAX_TAIL 480

/* In a file as glprof wrote it, everything from "name" to the end of an event repeats many
 * times. Such a tail is scanned once and then recognised. */
struct event_tail {
	struct event event;
	size_t length;
	char text[MAX_TAIL];
};

static const struct event blank = {
    .start_ns = NO_TIME, .duration_ns = NO_TIME, .calls = 1, .category = CATEGORY_COUNT};

/* Other tools name more flags than glprof does; unknown names are passed over. */
static uint8_t scan_bit_names(struct scanner *scanner, const char *const *names, int count) {
	struct slice list = scan_string(scanner);
	unsigned bits = 0;
	for (size_t start = 0, i = 0; i <= list.length; i++) {
		if (i == list.length || list.text[i] == '|') {
			int index = name_index(names, count, list.text + start, i - start);
			bits |= index >= 0 ? 1U << index : 0;
			start = i + 1;
		}
	}
	return (uint8_t)bits;
}

/* Returns false if the key is not one of those that come before a tail. */
static bool scan_head_member(struct scanner *scanner, struct event *event) {
	if (KEY_IS("eventId")) {
		event->id = scan_uint32(scanner);
	} else if (KEY_IS("startMs")) {
		event->start_ns = scan_ms(scanner);
	} else if (KEY_IS("gpuDurationMs")) {
		event->duration_ns = scan_ms(scanner);
	} else if (KEY_IS("vertices")) {
		event->work.vertices = scan_uint(scanner, INT64_MAX);
	} else if (KEY_IS("calls")) {
		event->calls = scan_uint32(scanner);
	} else if (KEY_IS("sampleWeight")) {
		event->sample_weight = scan_uint32(scanner);
	} else {
		return false;
	}
	return true;
}

static void scan_tail_member(struct document *document, struct scanner *scanner,
                             struct event *event) {
	int key = name_index(key_names, KEY_COUNT, scanner->key.text, scanner->key.length);
	if (KEY_IS("name")) {
		event->keys[KEY_CALL] = scan_interned(document, scanner);
	} else if (key > KEY_CALL) {
		event->keys[key] = scan_interned(document, scanner);
	} else if (KEY_IS("category")) {
		event->category = scan_keyword(scanner, category_names, CATEGORY_COUNT);
	} else if (KEY_IS("flags")) {
		event->flags = scan_bit_names(scanner, flag_names, FLAG_COUNT);
	} else if (KEY_IS("mixed")) {
		event->mixed = scan_bit_names(scanner, key_names, KEY_COUNT);
	} else if (KEY_IS("split")) {
		event->split = scan_bool(scanner);
	} else if (KEY_IS("instances")) {
		event->work.instances = scan_uint32(scanner);
	} else if (KEY_IS("workGroups")) {
		event->work.work_groups = scan_uint(scanner, INT64_MAX);
	} else {
		scan_skip(scanner);
	}
}

/* Returns true if all members were tail members. */
static bool scan_members(struct document *document, struct scanner *scanner, struct event *event,
                         size_t index) {
	bool only_tail = true;
	for (; scan_member(scanner, index); index++) {
		if (scan_null(scanner)) {
			continue;
		}
		if (scan_head_member(scanner, event)) {
			only_tail = false;
		} else {
			scan_tail_member(document, scanner, event);
		}
	}
	return only_tail;
}

#define HEAD_KEY(name) \
	(scan_literal(scanner, ",\"" name "\":") && \
	 (scanner->key = (struct slice){name, sizeof(name) - 1}, !scan_null(scanner)))

static void scan_written_event(struct document *document, struct scanner *scanner,
                               struct event *event) {
	scanner->key = (struct slice){"eventId", strlen("eventId")};
	event->id = scan_uint32(scanner);
	if (HEAD_KEY("vertices")) {
		event->work.vertices = scan_uint(scanner, INT64_MAX);
	}
	if (HEAD_KEY("startMs")) {
		event->start_ns = scan_ms(scanner);
	}
	if (HEAD_KEY("gpuDurationMs")) {
		event->duration_ns = scan_ms(scanner);
	}

	if (HEAD_KEY("calls")) {
		event->calls = scan_uint32(scanner);
	}
	if (HEAD_KEY("sampleWeight")) {
		event->sample_weight = scan_uint32(scanner);
	}
	const char *start = scanner->at;
	const char *brace = memchr(start, '}', (size_t)min64(MAX_TAIL, scanner->end - start));
	if (brace == NULL) {
		scan_members(document, scanner, event, 1);
		return;
	}
	size_t length = (size_t)(brace + 1 - start);
	struct event_tail *tail = &document->tails[XXH3_64bits(start, length) % TAIL_SLOTS];
	if (tail->length == length && memcmp(tail->text, start, length) == 0) {
		memcpy(event->keys, tail->event.keys, sizeof(event->keys));
		event->work.instances = tail->event.work.instances;
		event->work.work_groups = tail->event.work.work_groups;
		event->category = tail->event.category;
		event->flags = tail->event.flags;
		event->mixed = tail->event.mixed;
		event->split = tail->event.split;
		scanner->at += length;
	} else if (scan_members(document, scanner, event, 1) && scanner->fault == SCAN_OK &&
	           scanner->at == start + length) {
		tail->event = *event;
		tail->length = length;
		memcpy(tail->text, start, length);
	}
}

static void check_event(struct scanner *scanner, struct event *event, int64_t *sum_ns) {
	if (event->keys[KEY_CALL] == NULL || event->duration_ns == NO_TIME) {
		scanner_fail(scanner, "an event needs \"name\" and \"gpuDurationMs\"");
	} else if (event->calls == 0) {
		scanner_fail(scanner, "\"calls\" must be at least 1");
	} else if ((*sum_ns += event->duration_ns) > MAX_DURATION_NS) {
		scanner_fail(scanner, "the events of a frame last too long to be true");
	} else if (event->category == CATEGORY_COUNT) {
		event->category = category_of(event->keys[KEY_CALL], event->flags);
	}
}

void events_scan(struct document *document, struct scanner *scanner) {
	if (document->tails == NULL) {
		document->tails = calloc(TAIL_SLOTS, sizeof(*document->tails));
	}
	int64_t sum_ns = 0;
	document->events.count = 0;
	for (size_t i = 0; scan_element(scanner, i); i++) {
		struct event *event = array_push(&document->events);
		if (event == NULL || document->tails == NULL) {
			scanner_fail(scanner, "out of memory");
			return;
		}
		*event = blank;
		if (scan_literal(scanner, "{\"eventId\":")) {
			scan_written_event(document, scanner, event);
		} else {
			scanner->key = (struct slice){"an event", strlen("an event")};
			scan_members(document, scanner, event, 0);
		}
		check_event(scanner, event, &sum_ns);
	}
}

void events_finish(struct document *document) {
	array_finish(&document->events);
	free(document->tails);
}
