#include "report/analyze/peaks.h"

#include "report/analyze/rows.h"
#include "util/intern.h"

static size_t place_of(const char *name) {
	return name != NULL ? (size_t)intern_index(name) + 1 : 0;
}

static void add_event(struct peaks *peaks, enum key key, const struct event *event,
                      uint64_t frame) {
	size_t place = place_of(event->keys[key]);
	while (peaks->by_name[key].count <= place) {
		array_add(&peaks->by_name[key], (struct peak){0});
	}
	struct peak *peak = &peaks->by_name[key].items[place];
	peak->line_ns = add_ns(peak->line == peaks->lines ? peak->line_ns : 0, event->duration_ns);
	peak->line = peaks->lines;
	if (peak->line_ns > peak->ns) {
		peak->ns = peak->line_ns;
		peak->frame = frame;
	}
}

void peaks_add(struct peaks *peaks, const struct frame *frame) {
	peaks->lines++;
	for (size_t i = 0; i < frame->event_count; i++) {
		for (int key = 0; key < KEY_COUNT; key++) {
			if (!(frame->events[i].mixed & 1U << key)) {
				add_event(peaks, key, &frame->events[i], frame->number);
			}
		}
	}
}

void peaks_finish(struct peaks *peaks) {
	for (int key = 0; key < KEY_COUNT; key++) {
		array_finish(&peaks->by_name[key]);
	}
}

const struct peak *peaks_find(const struct peaks *peaks, enum key key, const char *name) {
	size_t place = place_of(name);
	return place < peaks->by_name[key].count && peaks->by_name[key].items[place].ns > 0
	           ? &peaks->by_name[key].items[place]
	           : NULL;
}
