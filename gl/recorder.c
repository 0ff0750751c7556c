#include "gl/recorder.h"

#include "gl/boundary.h"
#include "gl/builder.h"
#include "gl/collector.h"
#include "gl/legacy.h"
#include "util/clock.h"
#include "util/scope.h"

#define DRAIN_LIMIT_NS (2 * NS_PER_S)
#define DRAIN_STEP_NS (200 * NS_PER_US)
#define CALIBRATION_PERIOD_NS NS_PER_S
#define FIRST_CALIBRATIONS 3
#define FEW_LISTS 4

struct frame_number {
	bool given;
	bool used; /* a part of the frame has it already, because the capture switched in mid-frame */
	uint64_t value;
};

struct recorder {
	struct host host;
	struct fast_path *fast_path;
	struct timer *timer;
	struct sampler *sampler;
	struct fragment_counter fragments;
	struct legacy_state legacy;
	struct boundary_policy boundary;
	struct record_pool pool;
	struct frame_builder builder;
	struct collector collector;

	struct recorder_options options;
	bool keeps_queue; /* see struct gl_api */
	struct frame_number number;
	uint64_t frames_ended, frames_recorded;
	unsigned lists, lists_before; /* compiled in this frame, and in the last */
	bool expects_frame;
	bool after_mark; /* the last frame was ended by a frame mark */
	atomic_bool clock_check_requested;
	int64_t calibrated_ns, collecting_ns, left_out_ns;
};

static bool can_stamp(const struct recorder *recorder) {
	return legacy_can_stamp(&recorder->legacy);
}

static enum block block_of(const struct recorder *recorder) {
	return legacy_block(&recorder->legacy);
}

/* The next draw opens another query. */
static void pause_counting(struct recorder *recorder) {
	if (recorder->fragments.open && can_stamp(recorder)) {
		fragments_pause(&recorder->fragments);
		fast_path_close(recorder->fast_path);
	}
}

static void start_frame(struct recorder *recorder, int64_t now) {
	recorder->number = (struct frame_number){0};
	recorder->expects_frame = recorder->host.call->expects_frame(recorder->host.data);
	builder_start_frame(&recorder->builder, now);
}

static void admit_frame(struct recorder *recorder) {
	uint64_t number = recorder->number.value;
	if (recorder->builder.record != NULL) {
		builder_admit(&recorder->builder, number,
		              recorder->host.call->admit_frame(recorder->host.data, number));
	}
}

/* A frame gets its number with its first work. */
static void number_frame(struct recorder *recorder) {
	if (!recorder->number.given) {
		recorder->number.given = true;
		recorder->number.value = recorder->host.call->number_frame(recorder->host.data);
		admit_frame(recorder);
	}
}

/* Passes the frame on to the collector, and starts the next. */
static void cut_frame(struct recorder *recorder, struct frame_end end) {
	struct frame_builder *builder = &recorder->builder;
	if (builder_is_recording(builder)) {
		end.usage = recorder->host.call->usage(end.now - builder->frame.start_ns, end.now);
	}
	end.collecting_ns = recorder->collecting_ns;
	struct record *record = builder_end_frame(builder, end);
	if (record != NULL) {
		collector_add(&recorder->collector, record,
		              recorder->frames_ended + recorder->options.latency);
		recorder->frames_recorded++;
	}
	start_frame(recorder, end.now);
}

static void collect(struct recorder *recorder, uint64_t frames_ended) {
	if (collector_poll(&recorder->collector, frames_ended)) {
		builder_discard_times(&recorder->builder, false);
	}
}

/* A software renderer's threads have just been given work, and may take this thread's core. */
static int64_t own_clock(const struct recorder *recorder) {
	return clock_read(recorder_is_in_software(recorder) ? CLOCK_THREAD_CPUTIME_ID
	                                                    : CLOCK_MONOTONIC);
}

static void end_frame(struct recorder *recorder, struct frame_end end) {
	int64_t began_ns = own_clock(recorder);
	cut_frame(recorder, end);
	if (block_of(recorder) == BLOCK_OUTSIDE) {
		timer_notify(recorder->timer, NOTICE_FRAME_END, 0);
		collect(recorder, recorder->frames_ended);
	}
	recorder->frames_ended++;
	recorder->lists_before = recorder->lists;
	recorder->lists = 0;
	recorder->collecting_ns = own_clock(recorder) - began_ns;
}

static void count_fragments(struct recorder *recorder, bool counts) {
	recorder->fragments.enabled = counts && recorder->fragments.is_possible;
	recorder->builder.fragments = recorder->fragments.enabled ? &recorder->fragments : NULL;
}

struct recorder *recorder_create(const struct gl_api *gl, const struct recorder_options *options,
                                 struct fast_path *fast_path, struct host host,
                                 atomic_bool *half_blocks) {
	struct timer *timer = timer_create_for(gl, options->timing);
	if (timer == NULL) {
		return NULL;
	}
	bool whole_passes = timer_caveats(timer) & CAVEAT_WHOLE_PASSES;
	struct sampler_traits traits = {
	    .costly_events = timer_traits(timer)->flushes,
	    .may_flush = timer_traits(timer)->has_laps && !gl->keeps_queue && !gl->has_tile_memory &&
	                 !whole_passes,
	    .whole_passes = whole_passes,
	};
	struct sampler *sampler = sampler_create(options, traits, (uint64_t)clock_now());
	struct recorder *recorder = sampler != NULL ? malloc(sizeof(*recorder)) : NULL;
	if (recorder == NULL) {
		free(sampler);
		timer_destroy(timer);
		return NULL;
	}
	*recorder = (struct recorder){
	    .host = host,
	    .fast_path = fast_path,
	    .timer = timer,
	    .sampler = sampler,
	    .legacy = {.fast_path = fast_path, .half_blocks = half_blocks},
	    .boundary = {.option = options->boundary, .has_fixed_step = options->has_fixed_step},
	    .builder = {host, fast_path, timer, sampler, .pool = &recorder->pool},
	    .options = *options,
	    .keeps_queue = gl->keeps_queue,
	};
	const char *problem = fragments_init(&recorder->fragments, gl);
	if (problem != NULL && options->fragments) {
		host.call->warn(problem);
	}
	count_fragments(recorder, options->fragments);
	collector_init(&recorder->collector, host, timer, &recorder->fragments, sampler,
	               &recorder->pool, &recorder->builder.items);
	start_frame(recorder, clock_now());
	return recorder;
}

void recorder_destroy(struct recorder *recorder) {
	recorder_drain(recorder, false);
	builder_finish(&recorder->builder);
	collector_finish(&recorder->collector);
	record_pool_finish(&recorder->pool);
	fragments_finish(&recorder->fragments);
	timer_destroy(recorder->timer);
	free(recorder->sampler);
	free(recorder);
}

/* Calls. */

/* Reads the clock, ends a frame that is overdue, and numbers one that has no number. */
static void check_clock(struct recorder *recorder) {
	struct frame_builder *builder = &recorder->builder;
	int64_t now = clock_now();
	atomic_store_explicit(&recorder->clock_check_requested, false, memory_order_relaxed);
	bool full = builder_is_full(builder) && boundary_may_cut_anywhere(&recorder->boundary);
	if (recorder->number.given && (full || boundary_ends_frame(&recorder->boundary, BOUNDARY_TIMER,
	                                                           builder->frame.start_ns, now))) {
		pause_counting(recorder);
		builder_end_event(builder, END_BREAK);
		end_frame(recorder, (struct frame_end){BOUNDARY_TIMER, .now = clock_now()});
		now = clock_now();
	}
	boundary_note_work(&recorder->boundary, now);
	number_frame(recorder);
}

static bool needs_clock(const struct recorder *recorder) {
	return !recorder->number.given || builder_is_full(&recorder->builder) ||
	       atomic_load_explicit(&recorder->clock_check_requested, memory_order_relaxed);
}

void recorder_call_begin(struct recorder *recorder, const struct call *call) {
	switch (legacy_route_call(&recorder->legacy, call->entry->style)) {
	case ROUTE_NOWHERE:
		return;
	case ROUTE_OPEN_EVENT:
		builder_call_without_stamps(&recorder->builder, call);
		break;
	case ROUTE_LIST:
		builder_call_in_list(&recorder->builder, call);
		break;
	case ROUTE_NORMAL:
		if (needs_clock(recorder)) {
			check_clock(recorder);
		}
		builder_call(&recorder->builder, call);
		break;
	}
	if (call->entry->style == CALL_BEGIN) {
		legacy_block_begin(&recorder->legacy);
	}
}

static void after_call(struct recorder *recorder) {
	if (can_stamp(recorder)) {
		builder_submit_first_use(&recorder->builder);
	}
	builder_call_returned(&recorder->builder);
	if (can_stamp(recorder) && recorder->number.given) {
		builder_await_call(&recorder->builder);
	}
}

void recorder_call_end(struct recorder *recorder, const struct call *call) {
	legacy_call_returned(&recorder->legacy, call->entry->style);
	if (block_of(recorder) != BLOCK_INSIDE) {
		after_call(recorder);
	}
}

void recorder_call_aborted(struct recorder *recorder) {
	builder_end_event(&recorder->builder, END_UNTIMED);
}

void recorder_block_end(struct recorder *recorder) {
	if (legacy_block_end(&recorder->legacy)) {
		after_call(recorder);
	}
}

void recorder_list_begin(struct recorder *recorder, bool executes) {
	builder_note_list(&recorder->builder);
	/* An event that stays open cannot be ended should the frame end before the list does. But a
	 * program that compiles many lists a frame cannot afford an event for each. */
	if (executes || (++recorder->lists <= FEW_LISTS && recorder->lists_before <= FEW_LISTS)) {
		recorder_break(recorder);
	} else {
		legacy_note_outside_call(&recorder->legacy);
		pause_counting(recorder);
		recorder_break_if_full(recorder);
	}
	if (executes && can_stamp(recorder)) {
		check_clock(recorder);
		builder_list_begin(&recorder->builder);
	}
	(void)legacy_list_begin(&recorder->legacy, executes);
}

void recorder_list_end(struct recorder *recorder) {
	bool executed = recorder->legacy.list == LIST_EXECUTE;
	if (legacy_list_end(&recorder->legacy) && executed) {
		recorder_break(recorder);
	}
}

bool recorder_may_call_gl(const struct recorder *recorder) {
	return can_stamp(recorder);
}

const struct item *recorder_identify(struct recorder *recorder, const struct call *call) {
	return builder_item_of(&recorder->builder, call);
}

bool recorder_is_only_compiling(const struct recorder *recorder) {
	return recorder->legacy.list == LIST_COMPILE;
}

void recorder_pass_change(struct recorder *recorder, unsigned keys) {
	if (builder_pass_change(&recorder->builder, keys)) {
		recorder_break(recorder);
	}
}

void recorder_break(struct recorder *recorder) {
	legacy_note_outside_call(&recorder->legacy);
	pause_counting(recorder);
	builder_break(&recorder->builder, can_stamp(recorder));
}

void recorder_break_if_full(struct recorder *recorder) {
	if (builder_event_is_full(&recorder->builder) && can_stamp(recorder)) {
		builder_end_event(&recorder->builder, END_BREAK);
	}
}

bool recorder_wants_stalls(const struct recorder *recorder) {
	return recorder->number.given ? builder_is_recording(&recorder->builder)
	                              : recorder->expects_frame && recorder->builder.record != NULL;
}

void recorder_stall(struct recorder *recorder, const char *name, enum stall_kind kind,
                    int64_t began) {
	if (recorder_wants_stalls(recorder)) {
		builder_stall(&recorder->builder, name, kind, began, clock_now());
	}
}

void recorder_allocation(struct recorder *recorder, enum resource kind, uint64_t bytes) {
	if (recorder_wants_stalls(recorder)) {
		builder_allocation(&recorder->builder, kind, bytes, clock_now());
	}
}

void recorder_upload(struct recorder *recorder, uint64_t bytes) {
	if (recorder_wants_stalls(recorder)) {
		builder_upload(&recorder->builder, bytes);
	}
}

void recorder_texture(struct recorder *recorder, struct texture texture) {
	if (recorder_wants_stalls(recorder)) {
		builder_texture(&recorder->builder, texture);
	}
}

/* Frames. */

int64_t recorder_boundary_begin(struct recorder *recorder, enum boundary kind) {
	if (kind == BOUNDARY_SWAP && block_of(recorder) == BLOCK_INSIDE) {
		/* Its glBegin must have failed, or the program would not get here. */
		builder_end_event(&recorder->builder, END_UNTIMED);
		legacy_cancel_block(&recorder->legacy);
	}
	recorder_break(recorder);
	int64_t now = clock_now();
	bool due = recorder->frames_recorded < FIRST_CALIBRATIONS ||
	           now - recorder->calibrated_ns >= CALIBRATION_PERIOD_NS;
	if (due && can_stamp(recorder) && builder_calibrate(&recorder->builder)) {
		now = recorder->calibrated_ns = clock_now();
	}
	return now;
}

bool recorder_boundary_end(struct recorder *recorder, enum boundary kind, int64_t began,
                           uint32_t surface) {
	int64_t now = clock_now() - recorder->left_out_ns;
	if (kind == BOUNDARY_FINISH) {
		timer_notify(recorder->timer, NOTICE_FINISH, began);
	} else if (kind == BOUNDARY_FLUSH) {
		timer_notify(recorder->timer, NOTICE_FLUSH, now);
	} else if (kind == BOUNDARY_SWAP && block_of(recorder) == BLOCK_OUTSIDE) {
		timer_notify(recorder->timer, NOTICE_SWAP, now - began);
	}
	recorder->left_out_ns = 0;
	if (!boundary_ends_frame(&recorder->boundary, kind, recorder->builder.frame.start_ns, now) ||
	    block_of(recorder) == BLOCK_INSIDE) {
		return false;
	}
	/* A swap with no work before it is a frame, unless a mark has just ended that frame. */
	bool counts = recorder->number.given || kind == BOUNDARY_API ||
	              (kind == BOUNDARY_SWAP && !recorder->after_mark);
	recorder->after_mark = kind == BOUNDARY_API;
	if (counts) {
		number_frame(recorder);
		builder_end_event(&recorder->builder, END_UNTIMED);
		end_frame(recorder, (struct frame_end){kind, kind == BOUNDARY_SWAP ? now - began : 0, now,
		                                       .surface = surface});
	}
	return counts;
}

bool recorder_cut_unshown_frame(struct recorder *recorder) {
	if (!recorder->number.given || recorder->keeps_queue || !can_stamp(recorder) ||
	    !boundary_may_cut_anywhere(&recorder->boundary)) {
		return false;
	}
	recorder_break(recorder);
	recorder->boundary.working_since = 0;
	end_frame(recorder, (struct frame_end){BOUNDARY_FLUSH, .now = clock_now()});
	return true;
}

bool recorder_is_in_software(const struct recorder *recorder) {
	return timer_traits(recorder->timer)->flushes;
}

void recorder_leave_out(struct recorder *recorder, int64_t ns) {
	recorder->left_out_ns = ns;
}

void recorder_restart_clock(struct recorder *recorder) {
	if (!recorder->number.given) {
		builder_restart_clock(&recorder->builder, clock_now() - recorder->collecting_ns);
	}
}

void recorder_switch_capture(struct recorder *recorder) {
	recorder_break(recorder);
	builder_end_event(&recorder->builder, END_UNTIMED);
	struct frame_number number = recorder->number;
	number.used |= builder_is_recording(&recorder->builder);
	cut_frame(recorder, (struct frame_end){BOUNDARY_API, .now = clock_now()});
	/* The rest of the frame keeps its number, unless that would be written twice. */
	if (number.given && !(number.used && recorder->expects_frame)) {
		recorder->number = number;
		if (!number.used) {
			admit_frame(recorder);
		}
	}
}

void recorder_look_closely(struct recorder *recorder, bool closely, bool may_count) {
	struct recorder_options options = recorder->options;
	if (closely) {
		options.budget = CLOSE_LOOK_BUDGET;
		options.detail = options.detail == DETAIL_OPTION_CALL ? options.detail : DETAIL_OPTION_AUTO;
		options.fragments = may_count;
	}
	recorder_switch_capture(recorder);
	sampler_restart(recorder->sampler, &options);
	count_fragments(recorder, options.fragments);
}

void recorder_request_clock_check(struct recorder *recorder) {
	atomic_store_explicit(&recorder->clock_check_requested, true, memory_order_relaxed);
	fast_path_close(recorder->fast_path);
}

/* The context's life. */

static bool poll_all_stamps(struct recorder *recorder) {
	return timer_poll(recorder->timer, timer_next_stamp(recorder->timer)) &&
	       fragments_poll(&recorder->fragments, fragments_ended(&recorder->fragments));
}

bool recorder_has_unread_stamps(const struct recorder *recorder) {
	const struct timer *timer = recorder->timer;
	return !timer_has_read(timer, timer_next_stamp(timer)) && !timer_is_lost(timer);
}

void recorder_release(struct recorder *recorder, bool stays_current) {
	/* Where the program wants no flush, a timer that needs one cannot time the open event; and a
	 * poll may flush, too. */
	if (recorder->keeps_queue && timer_traits(recorder->timer)->flushes) {
		builder_end_event(&recorder->builder, END_UNTIMED);
	}
	recorder_break(recorder);
	if (!stays_current && !recorder->keeps_queue && block_of(recorder) == BLOCK_OUTSIDE) {
		timer_notify(recorder->timer, NOTICE_RELEASE, 0);
		poll_all_stamps(recorder);
		collect(recorder, ALL_DUE);
	}
}

void recorder_read_early(struct recorder *recorder) {
	if (block_of(recorder) == BLOCK_OUTSIDE) {
		collect(recorder, ALL_DUE);
	}
}

void recorder_drain(struct recorder *recorder, bool current) {
	current &= block_of(recorder) != BLOCK_INSIDE;
	if (current) {
		pause_counting(recorder);
	}
	builder_end_event(&recorder->builder,
	                  current && can_stamp(recorder) ? END_CONTEXT : END_UNTIMED);
	if (recorder->number.given) {
		cut_frame(recorder, (struct frame_end){BOUNDARY_EXIT, .now = clock_now()});
	}
	if (current) {
		NO_CANCELLING();
		int64_t deadline = clock_now() + DRAIN_LIMIT_NS;
		while (!poll_all_stamps(recorder) && clock_now() < deadline) {
			clock_sleep(DRAIN_STEP_NS);
		}
		collect(recorder, ALL_DUE);
	}
	collector_deliver_all(&recorder->collector);
}

void recorder_abandon(struct recorder *recorder) {
	collector_abandon(&recorder->collector);
}

/* What the program does with queries and views of its own. */

bool recorder_owns_query(const struct recorder *recorder, unsigned name) {
	return timer_owns_query(recorder->timer, name) ||
	       query_ring_owns(&recorder->fragments.ring, name);
}

void recorder_yield_query(struct recorder *recorder, unsigned name) {
	if (block_of(recorder) != BLOCK_INSIDE) {
		bool later = recorder->legacy.list != LIST_NONE;
		timer_yield_query(recorder->timer, name, later);
		pause_counting(recorder);
		if (recorder->fragments.ring.gl != NULL) {
			query_ring_yield(&recorder->fragments.ring, name, later);
		}
	}
}

void recorder_note_query(struct recorder *recorder, unsigned target, bool begins) {
	struct fragment_counter *counter = &recorder->fragments;
	pause_counting(recorder);
	fragments_note_query(counter, target, begins);
	fast_path_close(recorder->fast_path);
	/* The list could run it at any time, with ours open. */
	if (counter->enabled && counter->yielded && recorder->legacy.list != LIST_NONE) {
		counter->enabled = counter->is_possible = false;
		recorder->host.call->warn(
		    "the program has occlusion queries in display lists; fragments are no longer counted");
	}
}

void recorder_hide_open_query(struct recorder *recorder) {
	pause_counting(recorder);
}

bool recorder_share_disjoint(struct recorder *recorder, bool disjoint) {
	if (disjoint) {
		collector_discard_times(&recorder->collector);
		builder_discard_times(&recorder->builder, false);
	}
	return timer_share_disjoint(recorder->timer, disjoint);
}

void recorder_note_multiview(struct recorder *recorder) {
	if (!timer_fails_with_multiview(recorder->timer)) {
		return;
	}
	recorder_break(recorder);
	builder_end_event(&recorder->builder, END_UNTIMED);
	builder_discard_times(&recorder->builder, true);
	collector_discard_times(&recorder->collector);
	timer_disable(recorder->timer);
	recorder->host.call->warn("the program uses OVR_multiview, where this driver's timestamps are "
	                          "undefined; that context has no GPU times");
}
