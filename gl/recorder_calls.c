#include "gl/recorder_state.h"

static void drop_call(struct recorder *recorder) {
	if (recorder->draft->frame.dropped++ == 0) {
		recorder->host->warn(
		    recorder->data,
		    "more calls are in flight than glprof can hold; the report counts the rest as dropped");
	}
	recorder->frame.shape.calls++;
}

static bool is_full(const struct recorder *recorder) {
	return recorder_is_recording(recorder) && recorder->draft->events.count == FRAME_MAX_EVENTS;
}

/* Reads the clock, ends a frame that is overdue, and begins one where none is. */
static void prepare_frame(struct recorder *recorder) {
	int64_t now = clock_now();
	atomic_store_explicit(&recorder->knocked, false, memory_order_relaxed);
	bool full = is_full(recorder) && !recorder->boundary.has_swapped &&
	            recorder->boundary.option == BOUNDARY_OPTION_AUTO;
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
	       recorder_open_event(recorder)->category == call->entry->category;
}

static void join(struct recorder *recorder, const struct call *call) {
	if (recorder->counter->left == 0) {
		recorder->counter->left++;
		recorder->event.granted++;
	}
	counter_add(recorder->counter, signature_of_call(call), call->list);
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
			recorder_describe_event(recorder, call);
		}
		join(recorder, call);
	} else if (!recorder_add_untimed_event(recorder, call)) {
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
		/* The program would not flush here. Unless it has work under way, waiting loses it nothing,
		 * while a flush makes llvmpipe keep one more copy of its bins. */
		if (!recorder->timer.busy) {
			recorder->event.settle = SETTLE_FINISH;
		}
		recorder_close_event(recorder, true);
		uint32_t position = recorder->frame.shape.calls;
		if (!recorder_start_event(recorder, call, governor_allow(&recorder->governor, position),
		                          adjoins)) {
			drop_call(recorder);
			return;
		}
		recorder_open_event(recorder)->split =
		    continues && position >= recorder->governor.single_calls;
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
		/* A full event stays open until the next call or break, so that other contexts see its
		 * result no sooner than they must. */
		counter_open_timed(counter);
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
			recorder_start_event(recorder, NULL, (struct allowance){.calls = UINT32_MAX}, false);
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
