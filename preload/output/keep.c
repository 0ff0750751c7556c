#include "preload/output/keep.h"

#include <stdlib.h>

#include "report/hitch.h"

#define KEPT_AROUND 5
#define HISTORY 32 /* at least HITCH_WINDOW */

/* Positions count the context's frames. Those before `judged` are known to be hitches or not;
 * those before `passed` have left. */
struct hitch_lane {
	struct hitch_lane *next;
	uint32_t context;
	int64_t last_seen;
	int64_t added, judged, passed;
	int64_t frame_ns[HISTORY];
	struct frame *frames[HISTORY];
	int64_t hitches[HISTORY]; /* position + 1, where that frame was one */
};

static void reduce(struct frame *frame, struct event events[CATEGORY_COUNT]) {
	size_t count = 0;
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		struct event *sum = events;
		while (sum < events + count && sum->category != event->category) {
			sum++;
		}
		if (sum == events + count) {
			events[count++] = *event;
		} else {
			event_absorb(sum, event);
		}
	}
	for (size_t i = 0; i < count; i++) {
		events[i].split = false;
		events[i].sample_weight = 0;
		if (i > 0) {
			events[i].start_ns =
			    max64(events[i].start_ns, events[i - 1].start_ns + events[i - 1].duration_ns);
		}
	}
	frame->events = events;
	frame->event_count = count;
	frame->detail = DETAIL_FRAME;
}

static void judge_next(struct hitch_lane *lane) {
	int64_t position = lane->judged++;
	int64_t window[HITCH_WINDOW];
	size_t count = 0;
	for (int64_t i = max64(position - HITCH_REACH, 0);
	     i <= position + HITCH_REACH && i < lane->added; i++) {
		window[count++] = lane->frame_ns[i % HISTORY];
	}
	if (is_hitch(lane->frame_ns[position % HISTORY], small_median(window, count))) {
		lane->hitches[position % HISTORY] = position + 1;
	}
}

static void pass_next(struct hitch_filter *filter, struct hitch_lane *lane) {
	int64_t position = lane->passed++;
	bool near_hitch = false;
	for (int64_t i = max64(position - KEPT_AROUND, 0); i <= position + KEPT_AROUND; i++) {
		near_hitch |= lane->hitches[i % HISTORY] == i + 1;
	}
	struct frame *frame = lane->frames[position % HISTORY];
	struct event events[CATEGORY_COUNT];
	if (!near_hitch) {
		reduce(frame, events);
	}
	filter->sink(filter->data, frame);
	free(frame);
}

static void empty_lane(struct hitch_filter *filter, struct hitch_lane *lane) {
	while (lane->judged < lane->added) {
		judge_next(lane);
	}
	while (lane->passed < lane->added) {
		pass_next(filter, lane);
	}
}

void hitch_filter_add(struct hitch_filter *filter, struct frame *frame, int64_t now) {
	struct hitch_lane *lane = filter->lanes;
	while (lane != NULL && lane->context != frame->context) {
		lane = lane->next;
	}
	if (lane == NULL && (lane = calloc(1, sizeof(*lane))) != NULL) {
		lane->context = frame->context;
		lane->next = filter->lanes;
		filter->lanes = lane;
	}
	struct frame *copy = lane != NULL ? frame_clone(frame) : NULL;
	if (copy == NULL) {
		if (lane != NULL) {
			empty_lane(filter, lane);
		}
		filter->sink(filter->data, frame);
		return;
	}
	lane->last_seen = now;
	lane->frames[lane->added % HISTORY] = copy;
	lane->frame_ns[lane->added++ % HISTORY] = frame->frame_ns;
	if (lane->judged + HITCH_REACH < lane->added) {
		judge_next(lane);
	}
	if (lane->passed + KEPT_AROUND < lane->judged) {
		pass_next(filter, lane);
	}
}

void hitch_filter_flush(struct hitch_filter *filter, int64_t idle_since) {
	for (struct hitch_lane **link = &filter->lanes; *link != NULL;) {
		struct hitch_lane *lane = *link;
		if (lane->last_seen > idle_since) {
			link = &lane->next;
			continue;
		}
		empty_lane(filter, lane);
		*link = lane->next;
		free(lane);
	}
}
