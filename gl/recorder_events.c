#include "gl/recorder_state.h"

/* Keeps only the keys that all calls of the event share. */
static void settle_keys(const struct recorder *recorder, struct event *event) {
	const struct counter *counter = recorder->counter;
	unsigned mixed = counter_mixed_keys(counter);
	if (recorder->event.by_site && (mixed & 1U << KEY_SITE || counter->lists_differ)) {
		mixed |= PROGRAM_KEYS;
	}
	if (event->category == CATEGORY_COMPUTE || event->category == CATEGORY_BARRIER) {
		mixed &= ~(1U << KEY_TARGET);
	}
	if (event->category == CATEGORY_OTHER || event->category == CATEGORY_BARRIER) {
		mixed &= ~PROGRAM_KEYS;
	}
	event->mixed = (uint8_t)mixed;
	event->work = (struct work){0};
	event->sample_weight = 0;
	for (int key = KEY_CALL + 1; key < KEY_COUNT; key++) {
		event->keys[key] = mixed & 1U << key ? NULL : event->keys[key];
	}
}

void recorder_close_event(struct recorder *recorder, bool may_stamp) {
	struct counter *counter = recorder->counter;
	counter_close(counter);
	if (!recorder->event.open) {
		return;
	}
	if (recorder->event.in_call) {
		timer_call_end(&recorder->timer);
	}
	struct draft *draft = recorder->draft;
	struct event *event = recorder_open_event(recorder);
	struct mark *mark = &draft->marks.items[recorder->event.index];
	recorder->timer.inside_ticks += counter->inside_ticks;
	event->calls = recorder->event.granted - counter->left;
	recorder->frame.shape.calls += event->calls;
	if (event->calls > 1) {
		recorder->frame.has_merged = true;
		recorder->timer.vertices_buffered |= event->category == CATEGORY_RENDER;
		settle_keys(recorder, event);
	}
	if (may_stamp) {
		timer_close(&recorder->timer, mark, recorder->event.settle);
	} else {
		draft->frame.timing = TIMING_NONE;
	}
	if (event->calls == 0) {
		size_t after = --draft->events.count - recorder->event.index;
		memmove(event, event + 1, after * sizeof(*event));
		memmove(mark, mark + 1, after * sizeof(*mark));
		draft->marks.count--;
	}
	recorder->event = (struct open_event){0};
}

void recorder_break(struct recorder *recorder) {
	if (recorder->counter->block == BLOCK_UNKNOWN) {
		recorder->counter->block = BLOCK_OUTSIDE;
	}
	if (recorder->event.open && recorder_may_stamp(recorder)) {
		recorder_close_event(recorder, true);
	}
	recorder->frame.run_broken |= !recorder->event.open;
}

void recorder_break_if_full(struct recorder *recorder) {
	if (recorder->event.open && recorder->counter->left == 0 && recorder_may_stamp(recorder)) {
		recorder_close_event(recorder, true);
	}
}

void recorder_pass_change(struct recorder *recorder, unsigned keys) {
	recorder->frame.pass_changes |= (uint8_t)keys;
	/* A software renderer starts on the old target now, while the program goes on. */
	bool flushes = recorder->timer.timing == TIMING_SYNC && keys & 1U << KEY_TARGET;
	if (recorder->governor.by_pass || flushes) {
		recorder_break(recorder);
	} else if (recorder->event.open) {
		counter_note_keys(recorder->counter, keys, true);
		counter_shut(recorder->counter);
	}
}

static bool push_event(struct recorder *recorder, int64_t now) {
	struct draft *draft = recorder->draft;
	size_t count = draft->events.count;
	if (count == FRAME_MAX_EVENTS || !array_reserve(&draft->events, count + 1) ||
	    !array_reserve(&draft->marks, count + 1)) {
		return false;
	}
	draft->events.items[count] = (struct event){.calls = 1};
	draft->marks.items[count] = (struct mark){.stamp = NO_STAMP, .opened_ns = now};
	draft->events.count = draft->marks.count = count + 1;
	return true;
}

/* Returns whether the event's program depends on call site and display list. */
static bool describe(struct recorder *recorder, const struct call *call, struct event *event) {
	event->keys[KEY_CALL] = call->entry->name;
	event->category = call->entry->category;
	event->flags = call->entry->flags;
	event->work = call->work;
	if (event == recorder->draft->events.items || recorder->frame.pass_changes & 1U << KEY_TARGET) {
		event->flags |= FLAG_PASS_BOUNDARY;
	}
	return recorder->host->identify(recorder->data, call, event);
}

void recorder_describe_event(struct recorder *recorder, const struct call *call) {
	recorder->event.by_site = describe(recorder, call, recorder_open_event(recorder));
	counter_start(recorder->counter, signature_of_call(call), call->list);
}

bool recorder_start_event(struct recorder *recorder, const struct call *call,
                          struct allowance allowance, bool adjoins) {
	int64_t now = recorder->recent_ns;
	struct draft *draft = recorder->draft;
	if (!push_event(recorder, now)) {
		return false;
	}
	enum category category = call != NULL ? call->entry->category : CATEGORY_RENDER;
	bool waits = recorder->frame.shape.calls < recorder->governor.single_calls ||
	             category == CATEGORY_COMPUTE || category == CATEGORY_BARRIER;
	recorder->event = (struct open_event){
	    .open = true,
	    .index = draft->events.count - 1,
	    .granted = allowance.calls,
	    .settle = waits ? SETTLE_FINISH : SETTLE_FLUSH,
	};
	recorder->counter->left = allowance.calls;
	recorder->counter->inside_ticks = 0;
	recorder_open_event(recorder)->sample_weight = allowance.sample_weight;
	if (call != NULL) {
		recorder_describe_event(recorder, call);
	}
	/* This comes last, so that sync timing leaves out the work above. */
	if (!timer_open(&recorder->timer, &draft->marks.items[recorder->event.index],
	                recorder->event.settle, adjoins, now)) {
		draft->marks.count = --draft->events.count;
		recorder->event.open = false;
	}
	return recorder->event.open;
}

bool recorder_add_untimed_event(struct recorder *recorder, const struct call *call) {
	if (!push_event(recorder, clock_now())) {
		return false;
	}
	describe(recorder, call, &recorder->draft->events.items[recorder->draft->events.count - 1]);
	recorder->frame.shape.calls++;
	return true;
}
