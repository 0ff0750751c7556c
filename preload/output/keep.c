#include "preload/output/keep.h"

#include "report/format/hitch.h"
#include "report/format/pack.h"

#define KEPT_AROUND 5
#define HISTORY 32 /* at least HITCH_WINDOW */

/* Positions count the context's frames. Those before `judged` are known to be hitches or not;
 * those before `passed` have left. */
struct hitch_queue {
	struct hitch_queue *next;
	uint32_t context;
	int64_t last_seen;
	int64_t added, judged, passed;
	int64_t frame_ns[HISTORY];
	struct frame *frames[HISTORY];
	int64_t hitches[HISTORY]; /* position + 1, where that frame was one */
};

/* Puts what an event of one item says into the tally, so that the ranking loses nothing by it. */
static void tally_event(struct hitch_filter *filter, const struct event *event, enum timing timing,
                        enum idle_time idle) {
	bool keeps_time = timing != TIMING_NONE && !event->first_use;
	struct tally_entry entry = {.calls = event->calls,
	                            .runs = 1,
	                            .vertices = event_vertices(event),
	                            .duration_ns = keeps_time ? event->duration_ns : NO_TIME,
	                            .sample_weight = keeps_time ? event->sample_weight : 0,
	                            .category = event->category,
	                            .may_hold_idle = keeps_time && !event_is_all_work(event, idle)};
	memcpy(entry.keys, event->keys, sizeof(entry.keys));
	(void)array_append(&filter->tally, entry);
}

/* Each untimed event is its own. */
static struct event *sum_for(struct event *sums, size_t count, const struct event *event) {
	size_t i = event->untimed ? count : 0;
	while (i < count && (sums[i].category != event->category || sums[i].untimed)) {
		i++;
	}
	return &sums[i];
}

static void reduce(struct hitch_filter *filter, struct frame *frame, struct event *sums) {
	size_t count = 0;
	for (size_t i = 0; i < frame->event_count; i++) {
		struct event *sum = sum_for(sums, count, &frame->events[i]);
		if (sum == sums + count) {
			sums[count++] = frame->events[i];
		} else {
			sum->timings = event_timings(frame, sum) + event_timings(frame, &frame->events[i]);
			event_absorb(sum, &frame->events[i]);
		}
	}
	filter->tally.count = 0;
	for (size_t i = 0; i < frame->tally_count; i++) {
		(void)array_append(&filter->tally, frame->tally[i]);
	}
	enum idle_time idle = frame_idle_time(frame);
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		if (event->mixed == 0 && !event->untimed && sum_for(sums, count, event)->mixed != 0) {
			tally_event(filter, event, frame->timing, idle);
		}
	}
	for (size_t i = 0; i < count; i++) {
		sums[i].split = false;
		sums[i].sample_weight = 0;
		if (i > 0) {
			sums[i].start_ns =
			    max64(sums[i].start_ns, sums[i - 1].start_ns + sums[i - 1].duration_ns);
		}
	}
	frame->events = sums;
	frame->event_count = count;
	frame->tally = filter->tally.items;
	frame->tally_count = filter->tally.count;
	frame->detail = DETAIL_FRAME;
}

static void judge_next(struct hitch_queue *queue) {
	int64_t position = queue->judged++;
	int64_t window[HITCH_WINDOW];
	size_t count = 0;
	for (int64_t i = max64(position - HITCH_REACH, 0);
	     i <= position + HITCH_REACH && i < queue->added; i++) {
		window[count++] = queue->frame_ns[i % HISTORY];
	}
	if (is_hitch(queue->frame_ns[position % HISTORY], small_median(window, count))) {
		queue->hitches[position % HISTORY] = position + 1;
	}
}

static void pass_next(struct hitch_filter *filter, struct hitch_queue *queue) {
	int64_t position = queue->passed++;
	bool near_hitch = false;
	for (int64_t i = max64(position - KEPT_AROUND, 0); i <= position + KEPT_AROUND; i++) {
		near_hitch |= queue->hitches[i % HISTORY] == i + 1;
	}
	struct frame *frame = queue->frames[position % HISTORY];
	struct event *sums = calloc(frame->event_count + 1, sizeof(*sums));
	/* The events of whole passes have many items each, so no tally could keep their times. */
	if (!near_hitch && frame->detail != DETAIL_PASS && sums != NULL) {
		reduce(filter, frame, sums);
	}
	filter->sink(filter->data, frame);
	free(sums);
	free(frame);
}

static void empty_queue(struct hitch_filter *filter, struct hitch_queue *queue) {
	while (queue->judged < queue->added) {
		judge_next(queue);
	}
	while (queue->passed < queue->added) {
		pass_next(filter, queue);
	}
}

void hitch_filter_add(struct hitch_filter *filter, struct frame *frame, int64_t now) {
	struct hitch_queue *queue = filter->queues;
	while (queue != NULL && queue->context != frame->context) {
		queue = queue->next;
	}
	if (queue == NULL && (queue = calloc(1, sizeof(*queue))) != NULL) {
		queue->context = frame->context;
		queue->next = filter->queues;
		filter->queues = queue;
	}
	struct frame *copy = queue != NULL ? frame_clone(frame) : NULL;
	if (copy == NULL) {
		if (queue != NULL) {
			empty_queue(filter, queue);
		}
		filter->sink(filter->data, frame);
		return;
	}
	queue->last_seen = now;
	queue->frames[queue->added % HISTORY] = copy;
	queue->frame_ns[queue->added++ % HISTORY] = frame->frame_ns;
	if (queue->judged + HITCH_REACH < queue->added) {
		judge_next(queue);
	}
	if (queue->passed + KEPT_AROUND < queue->judged) {
		pass_next(filter, queue);
	}
}

void hitch_filter_flush(struct hitch_filter *filter, int64_t idle_since) {
	for (struct hitch_queue **link = &filter->queues; *link != NULL;) {
		struct hitch_queue *queue = *link;
		if (queue->last_seen > idle_since) {
			link = &queue->next;
			continue;
		}
		empty_queue(filter, queue);
		*link = queue->next;
		free(queue);
	}
	array_finish(&filter->tally);
}
