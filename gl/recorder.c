#include "gl/recorder_state.h"

static uint64_t signature_of(const struct call *call) {
	return signature_at(signature_of_entry(call->entry->id, call->entry->category), call->site);
}

static struct event *open_event(const struct recorder *recorder) {
	return &recorder->draft->events.items[recorder->event.index];
}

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
	struct event *event = open_event(recorder);
	struct mark *mark = &draft->marks.items[recorder->event.index];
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

static void drop_call(struct recorder *recorder) {
	if (recorder->draft->frame.dropped++ == 0) {
		recorder->host->warn(
		    recorder->data,
		    "more calls are in flight than glprof can hold; the report counts the rest as dropped");
	}
	recorder->frame.shape.calls++;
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

static void describe_open_event(struct recorder *recorder, const struct call *call) {
	recorder->event.by_site = describe(recorder, call, open_event(recorder));
	counter_start(recorder->counter, signature_of(call), call->list);
}

/* Opens an event with no call in it yet. `call` is its first, where that is known. It `adjoins` if
 * the last event has only just been closed. */
static bool start_event(struct recorder *recorder, const struct call *call,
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
	open_event(recorder)->sample_weight = allowance.sample_weight;
	if (call != NULL) {
		describe_open_event(recorder, call);
	}
	/* The stamp comes last, so that none of the above is timed. */
	if (!timer_open(&recorder->timer, &draft->marks.items[recorder->event.index],
	                recorder->event.settle, adjoins, now)) {
		draft->marks.count = --draft->events.count;
		recorder->event.open = false;
	}
	return recorder->event.open;
}

static bool is_full(const struct recorder *recorder) {
	return recorder_is_recording(recorder) && recorder->draft->events.count == FRAME_MAX_EVENTS;
}

/* Reads the clock, ends a frame that is overdue, and begins one where none is. */
static void prepare_frame(struct recorder *recorder) {
	int64_t now = clock_now();
	atomic_store_explicit(&recorder->knocked, false, memory_order_relaxed);
	bool full =
	    recorder_is_recording(recorder) && recorder->draft->events.count == FRAME_MAX_EVENTS &&
	    !recorder->boundary.has_swapped && recorder->boundary.option == BOUNDARY_OPTION_AUTO;
	if (recorder->frame.begun && (full || boundary_ends_frame(&recorder->boundary, BOUNDARY_TIMER,
	                                                          recorder->frame.start_ns, now))) {
		recorder_close_event(recorder, true);
		recorder_end_frame(recorder, BOUNDARY_TIMER, 0, clock_now());
		now = clock_now();
	}
	boundary_note_work(&recorder->boundary, now);
	recorder_begin_frame(recorder);
	recorder->recent_ns = now;
}

/* Counts the events that coarser details would make of this frame. Returns whether the call
 * continues a run. */
static bool note_run(struct recorder *recorder, enum category category) {
	struct frame_progress *frame = &recorder->frame;
	bool continues = !frame->run_broken && frame->last_category == (int)category;
	frame->shape.runs += !continues;
	frame->shape.pass_runs += !continues || frame->pass_changes != 0;
	frame->last_category = (int)category;
	frame->run_broken = false;
	return continues;
}

static bool can_join(const struct recorder *recorder, const struct call *call) {
	return recorder->event.open && recorder->counter->left > 0 &&
	       open_event(recorder)->category == call->entry->category;
}

static void join(struct recorder *recorder, const struct call *call) {
	if (recorder->counter->left == 0) {
		recorder->counter->left++;
		recorder->event.granted++;
	}
	counter_add(recorder->counter, signature_of(call), call->list);
	recorder->frame.pass_changes = 0;
	recorder->timer.vertices_buffered |= call->entry->style != CALL_PLAIN;
	recorder->event.in_call = true;
	timer_call_begin(&recorder->timer);
}

/* Under GL_COMPILE_AND_EXECUTE the draws share the event that glNewList opened. Other calls
 * are counted, and their time falls to that event. */
static void record_while_compiling(struct recorder *recorder, const struct call *call) {
	if (!recorder_is_recording(recorder)) {
		return;
	}
	if (recorder->event.open && call->entry->category == CATEGORY_RENDER) {
		if (recorder->counter->left == recorder->event.granted) {
			describe_open_event(recorder, call);
		}
		join(recorder, call);
	} else if (push_event(recorder, clock_now())) {
		describe(recorder, call, &recorder->draft->events.items[recorder->draft->events.count - 1]);
		recorder->frame.shape.calls++;
	} else {
		drop_call(recorder);
	}
}

/* An async event needs only a recent time, and the knocks keep that recent enough. */
static bool needs_clock(const struct recorder *recorder, const struct call *call) {
	if (!recorder->frame.begun || atomic_load_explicit(&recorder->knocked, memory_order_relaxed)) {
		return true;
	}
	return !can_join(recorder, call) &&
	       (recorder->timer.timing != TIMING_ASYNC || is_full(recorder));
}

static void record(struct recorder *recorder, const struct call *call) {
	if (needs_clock(recorder, call)) {
		prepare_frame(recorder);
	}
	if (!recorder_is_recording(recorder)) {
		return;
	}
	bool continues = note_run(recorder, call->entry->category);
	if (!can_join(recorder, call)) {
		bool adjoins = recorder->event.open;
		recorder_close_event(recorder, true);
		uint32_t position = recorder->frame.shape.calls;
		if (!start_event(recorder, call, governor_allow(&recorder->governor, position), adjoins)) {
			drop_call(recorder);
			return;
		}
		open_event(recorder)->split = continues && position >= recorder->governor.single_calls;
		recorder->frame.has_split |= continues;
	}
	join(recorder, call);
}

void recorder_call_begin(struct recorder *recorder, const struct call *call) {
	struct counter *counter = recorder->counter;
	bool begins = call->entry->style == CALL_BEGIN;
	recorder->list_in_block |= begins && recorder->list != LIST_NONE;
	if (recorder->list == LIST_COMPILE || counter->block == BLOCK_INSIDE) {
		return;
	}
	if (counter->block == BLOCK_UNKNOWN && call->entry->style == CALL_LIST) {
		if (recorder->event.open) {
			join(recorder, call);
		} else if (recorder_is_recording(recorder)) {
			drop_call(recorder);
		}
		return;
	}
	counter->block = BLOCK_OUTSIDE;
	if (recorder->list == LIST_EXECUTE) {
		record_while_compiling(recorder, call);
	} else {
		record(recorder, call);
	}
	if (begins) {
		counter->block = BLOCK_INSIDE;
		counter_shut(counter);
	}
}

/* Closes an event that is full. Otherwise lets the next calls take the hot path. */
static void after_call(struct recorder *recorder) {
	struct counter *counter = recorder->counter;
	if (recorder->event.in_call) {
		timer_call_end(&recorder->timer);
		recorder->event.in_call = false;
	}
	if (!recorder_may_stamp(recorder)) {
		return;
	}
	if (!recorder->event.open) {
		if (recorder->frame.begun && !recorder_is_recording(recorder)) {
			counter_open_to_all(counter);
		}
	} else if (recorder->timer.timing == TIMING_SYNC) {
		/* Every call is timed here, and a full event stays open until the next call or break,
		 * so that other contexts see its result no sooner than they must. */
	} else if (counter->left == 0) {
		recorder_close_event(recorder, true);
	} else {
		counter_open(counter);
	}
}

void recorder_call_end(struct recorder *recorder, const struct call *call) {
	struct counter *counter = recorder->counter;
	if (call->entry->style == CALL_LIST && recorder->list != LIST_COMPILE &&
	    atomic_load_explicit(recorder->half_blocks, memory_order_relaxed)) {
		counter->block = BLOCK_UNKNOWN;
		counter_close(counter);
	}
	if (counter->block != BLOCK_INSIDE) {
		after_call(recorder);
	}
}

void recorder_call_aborted(struct recorder *recorder) {
	recorder_close_event(recorder, false);
}

void recorder_block_end(struct recorder *recorder) {
	if (recorder->list != LIST_NONE && !recorder->list_in_block) {
		atomic_store(recorder->half_blocks, true);
	}
	recorder->list_in_block = false;
	if (recorder->list != LIST_COMPILE) {
		recorder->counter->block = BLOCK_OUTSIDE;
		after_call(recorder);
	}
}

void recorder_list_begin(struct recorder *recorder, bool executes) {
	recorder_break(recorder);
	if (!recorder_may_stamp(recorder)) {
		return;
	}
	counter_shut(recorder->counter);
	if (executes) {
		prepare_frame(recorder);
		if (recorder_is_recording(recorder)) {
			start_event(recorder, NULL, (struct allowance){.calls = UINT32_MAX}, false);
		}
	}
	recorder->list = executes ? LIST_EXECUTE : LIST_COMPILE;
	recorder->list_in_block = false;
}

void recorder_list_end(struct recorder *recorder) {
	if (recorder->list == LIST_NONE || recorder->counter->block == BLOCK_INSIDE) {
		return;
	}
	if (recorder->list_in_block) {
		atomic_store(recorder->half_blocks, true);
	}
	recorder->list = LIST_NONE;
	recorder_break(recorder);
}

bool recorder_is_only_compiling(const struct recorder *recorder) {
	return recorder->list == LIST_COMPILE;
}

void recorder_knock(struct recorder *recorder) {
	atomic_store_explicit(&recorder->knocked, true, memory_order_relaxed);
	counter_shut(recorder->counter);
}

bool recorder_owns_query(const struct recorder *recorder, unsigned name) {
	return query_ring_owns(&recorder->timer.ring, name);
}

void recorder_yield_query(struct recorder *recorder, unsigned name) {
	if (recorder->counter->block != BLOCK_INSIDE) {
		query_ring_yield(&recorder->timer.ring, name, recorder->list != LIST_NONE);
	}
}
