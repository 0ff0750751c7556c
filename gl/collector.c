#include "gl/collector.h"

#include "util/scope.h"

void collector_init(struct collector *collector, struct host host, struct timer *timer,
                    struct fragment_counter *fragments, struct sampler *sampler,
                    struct record_pool *pool, const struct item_table *items) {
	*collector = (struct collector){.host = host,
	                                .timer = timer,
	                                .fragments = fragments,
	                                .sampler = sampler,
	                                .pool = pool,
	                                .items = items};
	pthread_mutex_init(&collector->lock, NULL);
}

void collector_finish(struct collector *collector) {
	collector_abandon(collector);
	pthread_mutex_destroy(&collector->lock);
}

static void clear_times(struct record *record) {
	for (size_t i = 0; i < record->events.count; i++) {
		record->events.items[i].start_ns = record->sources.items[i].measurement.began_ns;
		record->events.items[i].duration_ns = 0;
	}
}

void collector_add(struct collector *collector, struct record *record, uint64_t due) {
	clear_times(record);
	collector->host.call->expect(collector->host.data, record->capture, &record->frame);
	HOLD_LOCK(&collector->lock);
	pending_push(&collector->pending, record, due);
}

/* Events never overlap within a frame, whatever re-synchronising the clock did. */
static bool resolve(const struct collector *collector, struct record *record) {
	struct timer *timer = collector->timer;
	struct frame *frame = &record->frame;
	struct timer_findings findings = {0};
	int64_t end_ns = frame->start_ns;
	for (size_t i = 0; i < record->events.count; i++) {
		struct event *event = &record->events.items[i];
		if (!timer_resolve(timer, &record->sources.items[i].measurement, event, &findings)) {
			return false;
		}
		event->start_ns = max64(event->start_ns, end_ns);
		end_ns = event->start_ns + event->duration_ns;
	}
	record->extra_events = findings.extra_events;
	timer_learn_cost(timer, &findings);
	timer_resolve_calibration(timer, &record->calibration);
	frame->idle_ns = findings.idle_ns;
	frame->lag_ns = findings.lag_ns;
	frame->own_wait_ns = findings.wait_ns;
	frame->overhead_ns +=
	    findings.cost_ns + findings.stamping_ns +
	    findings.extra_events * sampler_hidden_cost(collector->sampler) +
	    (record->calibration.taken ? CALIBRATION_EVENTS * timer_cost(timer).event_ns : 0);
	if (frame_is_held_by_gpu(frame)) {
		frame->overhead_ns = 2 * timer_cost(timer).floor_ns * findings.extra_events;
	}
	return true;
}

static void teach_sampler(const struct collector *collector, const struct record *record) {
	enum idle_time idle = frame_idle_time(&record->frame);
	bool items_live = record->item_epoch == collector->items->epoch;
	for (size_t i = 0; items_live && i < record->events.count; i++) {
		const struct event *event = &record->events.items[i];
		struct item *item = record->sources.items[i].item;
		if (item != NULL && !event->first_use && !event->untimed &&
		    event_is_all_work(event, idle)) {
			sampler_learn_run(collector->sampler, &item->history, event->duration_ns);
		}
	}
	sampler_learn(collector->sampler, &record->plan, &record->frame, record->extra_events);
}

static void add_fragments(const struct query_ring *ring, struct record *record) {
	struct frame *frame = &record->frame;
	frame->fragments_counted &= record->end_query <= ring->read;
	for (size_t i = 0; frame->fragments_counted && i < record->spans.count; i++) {
		uint64_t value = query_ring_value(ring, record->spans.items[i].query);
		frame->tally[record->spans.items[i].tally_index].fragments +=
		    value != STAMP_UNKNOWN ? value / record->spans.items[i].samples : 0;
	}
}

static void deliver(const struct collector *collector, struct record *record, bool timed) {
	if (!timed) {
		record->frame.timing = TIMING_NONE;
		clear_times(record);
	}
	collector->host.call->deliver(collector->host.data, record->capture, &record->frame);
}

static void complete_oldest(struct collector *collector, bool arrived) {
	struct timer *timer = collector->timer;
	struct record *record = pending_pop(&collector->pending);
	bool timed = arrived && record->frame.timing != TIMING_NONE && resolve(collector, record);
	record->frame.floor_ns = timer_cost(timer).floor_ns;
	add_fragments(&collector->fragments->ring, record);
	query_ring_release(&collector->fragments->ring, record->end_query);
	deliver(collector, record, timed);
	if (timed) {
		teach_sampler(collector, record);
	}
	timer_release_stamps(timer, record->end_stamp);
	record_pool_return(collector->pool, record);
}

static void discard_times(struct collector *collector) {
	for (struct record *record = collector->pending.oldest; record != NULL; record = record->next) {
		record->frame.timing = TIMING_NONE;
	}
}

void collector_discard_times(struct collector *collector) {
	HOLD_LOCK(&collector->lock);
	discard_times(collector);
}

bool collector_poll(struct collector *collector, uint64_t frames_ended) {
	struct timer *timer = collector->timer;
	bool disjoint = false;
	bool gave_up = false;
	pthread_mutex_lock(&collector->lock);
	if (collector->pending.count > 0) {
		timer_refresh_clock(timer);
	}
	for (const struct record *record;
	     (record = pending_due(&collector->pending, frames_ended)) != NULL;) {
		bool arrived = timer_poll(timer, record->end_stamp) &&
		               fragments_poll(collector->fragments, record->end_query);
		if (!arrived && collector->pending.count < MAX_PENDING_FRAMES) {
			break;
		}
		gave_up |= !arrived;
		if (timer_take_disjoint(timer)) {
			discard_times(collector);
			disjoint = true;
		}
		complete_oldest(collector, arrived);
	}
	pthread_mutex_unlock(&collector->lock);
	void (*warn)(const char *) = collector->host.call->warn;
	if (disjoint) {
		warn("the GPU's clock was disturbed; the frames then in flight have no GPU times");
	}
	if (timer_is_lost(timer)) {
		warn("a context was lost; its later frames have no GPU times");
	}
	if (gave_up) {
		warn("timestamps did not arrive; those frames have no GPU times");
	}
	return disjoint;
}

void collector_deliver_all(struct collector *collector) {
	bool all_read = true;
	pthread_mutex_lock(&collector->lock);
	for (const struct record *record;
	     (record = pending_due(&collector->pending, ALL_DUE)) != NULL;) {
		bool read = timer_has_read(collector->timer, record->end_stamp);
		all_read &= read || record->frame.timing == TIMING_NONE;
		complete_oldest(collector, read);
	}
	pthread_mutex_unlock(&collector->lock);
	if (!all_read) {
		collector->host.call->warn(
		    "the last timestamps of a context could not be read; those frames have no GPU times");
	}
}

void collector_abandon(struct collector *collector) {
	HOLD_LOCK(&collector->lock);
	while (collector->pending.count > 0) {
		struct record *record = pending_pop(&collector->pending);
		record->frame.fragments_counted = false;
		deliver(collector, record, false);
		record_destroy(record); /* the pool belongs to the context's thread */
	}
}
