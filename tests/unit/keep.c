/* A run of which only the hitches are kept ranks as the whole run does. */

#include "preload/output/keep.h"
#include "preload/output/tally.h"
#include "tests/unit/analyse.h"

#define FRAMES 600
#define DRAWS 40 /* a frame, of two programs in turn */
#define ONE_IN 20
#define FLOOR_NS (30 * NS_PER_US)

enum world {
	IDLE_IN_SAMPLES,
	IDLE_IN_CALLS,
	IDLE_IN_HALF_THE_FRAMES,
	IDLE_IN_A_LONE_CALL,
	COSTLIER_NEAR_HITCHES,
	TIMING_ADDS_TO_CALLS,
	TIMING_IS_HIDDEN, /* a GPU works while it takes a stamp */
	/* In these, "a" turns costly for the last third. */
	SAMPLED_THEN_ALONE,
	SAMPLED_THEN_ALONE_WITH_IDLE,
	SAMPLED_ONLY_WITH_IDLE, /* and then alone, when the GPU no longer waits */
	GPU_BOUND_LATER,
	GPU_BOUND_LATER_WITH_FLUSHING,
	IDLE_BESIDE_FLUSHED_FRAMES, /* here it only seems to, in all frames that are not flushed */
};

/* Means a frame in milliseconds, of programs "a" and "b"; 0 where nothing can tell them apart. */
static const double expected_ms[][2] = {
    [IDLE_IN_SAMPLES] = {2, 3},
    [IDLE_IN_CALLS] = {2, 3},
    [IDLE_IN_HALF_THE_FRAMES] = {2, 3}, /* 1.25 ms of idle time are unexplained */
    [IDLE_IN_A_LONE_CALL] = {0, 0},
    [COSTLIER_NEAR_HITCHES] = {2 + 4.0 * 11 / 30, 3},
    [TIMING_ADDS_TO_CALLS] = {2, 3},
    [TIMING_IS_HIDDEN] = {2, 3},
    [SAMPLED_THEN_ALONE] = {8, 3},
    [SAMPLED_THEN_ALONE_WITH_IDLE] = {8, 3},
    [SAMPLED_ONLY_WITH_IDLE] = {8, 3},
    [GPU_BOUND_LATER] = {8, 3},
    [GPU_BOUND_LATER_WITH_FLUSHING] = {8, 3},
    [IDLE_BESIDE_FLUSHED_FRAMES] = {2, 3},
};

static const char *const programs[2] = {"a", "b"};
static unsigned short state[3];

static bool has_floor(enum world world) {
	return world == TIMING_ADDS_TO_CALLS || world == TIMING_IS_HIDDEN;
}

static bool is_flushed(enum world world, uint64_t number) {
	return world == SAMPLED_ONLY_WITH_IDLE
	           ? number == 0
	           : world >= GPU_BOUND_LATER_WITH_FLUSHING && number % 20 == 0;
}

static bool is_costly(enum world world, uint64_t number) {
	return world >= SAMPLED_THEN_ALONE && number >= FRAMES * 2 / 3 &&
	       !(world == IDLE_BESIDE_FLUSHED_FRAMES && is_flushed(world, number));
}

static bool gpu_waits(enum world world, uint64_t number) {
	switch (world) {
	case IDLE_IN_HALF_THE_FRAMES:
		return number >= FRAMES / 2;
	case COSTLIER_NEAR_HITCHES:
	case TIMING_ADDS_TO_CALLS:
	case TIMING_IS_HIDDEN:
	case SAMPLED_THEN_ALONE:
		return false;
	case SAMPLED_ONLY_WITH_IDLE:
	case GPU_BOUND_LATER:
	case GPU_BOUND_LATER_WITH_FLUSHING:
		return !is_costly(world, number) && !is_flushed(world, number);
	default:
		return !is_flushed(world, number);
	}
}

static int64_t draw_ns(enum world world, uint64_t number, int draw) {
	bool near_hitch = number % 30 >= 10 && number % 30 <= 20;
	int64_t us = draw % 2 == 1                                              ? 150
	             : is_costly(world, number)                                 ? 1000
	             : world == COSTLIER_NEAR_HITCHES && near_hitch             ? 300
	             : world == IDLE_IN_HALF_THE_FRAMES && number >= FRAMES / 2 ? 225
	             : world == IDLE_IN_A_LONE_CALL && draw == 0                ? 1100
	                                                                        : 100;
	return us * NS_PER_US + (world == TIMING_ADDS_TO_CALLS ? 2 * FLOOR_NS : 0);
}

static void fill(struct frame *frame, enum world world) {
	static struct event events[DRAWS + 1];
	static struct tally_entry tally[2];
	struct event merged = {
	    {"glDrawArrays()"}, .category = CATEGORY_RENDER, .mixed = 1U << KEY_PROGRAM};
	for (int i = 0; i < 2; i++) {
		tally[i] = (struct tally_entry){
		    {"glDrawArrays()", programs[i]}, .duration_ns = NO_TIME, .category = CATEGORY_RENDER};
	}
	uint32_t one_in = is_costly(world, frame->number) ? ONE_IN / 2 : ONE_IN;
	merged.flushed = is_flushed(world, frame->number);
	bool every_call = world == IDLE_IN_CALLS || has_floor(world) || world >= GPU_BOUND_LATER;
	frame->event_count = 0;
	for (int draw = 0; draw < DRAWS; draw++) {
		int64_t ns = draw_ns(world, frame->number, draw);
		bool alone = every_call || (draw % 2 == 0 && is_costly(world, frame->number));
		bool samples = !alone && world != IDLE_IN_A_LONE_CALL;
		if (samples ? erand48(state) * one_in < 1 : alone || draw < 2) {
			events[frame->event_count++] =
			    (struct event){{"glDrawArrays()", programs[draw % 2]},
			                   .duration_ns = ns,
			                   .calls = 1,
			                   .sample_weight = samples ? one_in - 1 : 0,
			                   .category = CATEGORY_RENDER,
			                   .flushed = is_flushed(world, frame->number)};
		} else {
			merged.duration_ns += ns;
			merged.calls++;
			tally[draw % 2].calls++;
			tally[draw % 2].runs++;
		}
	}
	if (merged.calls > 0) {
		events[frame->event_count++] = merged;
		frame->tally = tally;
		frame->tally_count = 2;
	}
	frame->events = events;
	frame->counted = true;
	frame->timing = world == TIMING_ADDS_TO_CALLS ? TIMING_SYNC : TIMING_ASYNC;
	frame->floor_ns = has_floor(world) ? FLOOR_NS : 0;
	frame->idle_ns = gpu_waits(world, frame->number) ? frame_totals(frame).total_ns : 0;
	frame->frame_ns *= world == COSTLIER_NEAR_HITCHES && frame->number % 30 == 15 ? 3 : 1;
}

/* Tallies are added up over several lines, as in a report. */
static void add_frame(void *events, struct frame *frame) {
	static struct tally_sum sum;
	*(size_t *)events += frame->event_count;
	tally_sum_add(&sum, frame->tally, frame->tally_count);
	bool ends = tally_ends_with(frame->number);
	frame->tally = sum.entries.items;
	frame->tally_count = ends ? sum.entries.count : 0;
	add_to_summary(frame);
	if (ends) {
		tally_sum_finish(&sum);
	}
}

/* Returns the number of events that were kept. */
static size_t analyse_world(enum world world, bool hitches_only) {
	size_t events = 0;
	struct hitch_filter filter = {.sink = add_frame, .data = &events};
	memset(state, 0, sizeof(state));
	restart_summary((struct frame_request){0});
	for (uint64_t number = 0; number < FRAMES; number++) {
		struct frame frame = sample_frame(number, (struct event[4]){0});
		fill(&frame, world);
		if (hitches_only) {
			hitch_filter_add(&filter, &frame, 0);
		} else {
			add_frame(&events, &frame);
		}
	}
	hitch_filter_flush(&filter, 0);
	summary.times_every_call = has_floor(world);
	summary_analyse(&summary);
	return events;
}

static void assert_ranking(enum world world) {
	const double *ms = expected_ms[world];
	/* Here only their upper bound tells that the early calls of "a" are cheap, and it has slack. */
	bool bounded = world == SAMPLED_ONLY_WITH_IDLE || world == GPU_BOUND_LATER_WITH_FLUSHING;
	const struct rank_item *items = summary.rankings[KEY_PROGRAM].items.items;
	if (ms[0] == 0) {
		ck_assert_str_eq(items[0].name, RANK_MERGED);
		return;
	}
	for (int place = 0; place < 2; place++) {
		int program = (ms[1] > ms[0]) != place;
		ck_assert_str_eq(items[place].name, programs[program]);
		ck_assert_double_eq_tol(items[place].ns / FRAMES / NS_PER_MS, ms[program],
		                        bounded ? 0.7 : 0.2);
	}
}

TEST_EACH(the_ranking_is_that_of_the_whole_run, LENGTH(expected_ms)) {
	size_t all_events = analyse_world(_i, false);
	assert_ranking(_i);
	ck_assert_uint_lt(analyse_world(_i, true), all_events);
	assert_ranking(_i);
}

/* Frames of ten timed draws, which alternate between two programs. */
struct plain_run {
	const char *programs[2];
	int64_t us[2], later_us[2]; /* of a draw, before frame 25 and from it on */
	enum timing timing;
	bool waits; /* in all frames but the first, which is flushed and lacks the second program */
	struct frame_request request;
};

static void reduce_plain_run(struct plain_run run) {
	size_t kept = 0;
	struct hitch_filter filter = {.sink = add_frame, .data = &kept};
	restart_summary(run.request);
	for (uint64_t number = 0; number < 50; number++) {
		struct event events[10];
		struct frame frame = sample_frame(number + 100, events);
		bool flushed = run.waits && number == 0;
		for (size_t i = 0; i < LENGTH(events); i++) {
			size_t which = flushed ? 0 : i % 2;
			events[i] = (struct event){{"glDrawArrays()", run.programs[which]},
			                           .duration_ns =
			                               (number < 25 ? run.us : run.later_us)[which] * NS_PER_US,
			                           .calls = 1,
			                           .category = CATEGORY_RENDER,
			                           .flushed = flushed};
		}
		frame.event_count = LENGTH(events);
		frame.counted = true;
		frame.timing = run.timing;
		frame.floor_ns = FLOOR_NS;
		frame.idle_ns = run.waits && !flushed ? frame_totals(&frame).total_ns : 0;
		hitch_filter_add(&filter, &frame, 0);
	}
	hitch_filter_flush(&filter, 0);
	ck_assert_uint_eq(kept, 50);
	summary.times_every_call = true;
	summary_analyse(&summary);
}

TEST(timing_cannot_cost_more_than_the_draws_of_a_single_item_measure) {
	reduce_plain_run((struct plain_run){{"a", "a"}, {50, 50}, {50, 50}, .timing = TIMING_SYNC});
	ck_assert_double_eq_tol(summary.gpu_time.mean, 0.05, 0.001);
}

TEST(an_item_that_was_only_timed_with_idle_time_is_ranked_within_that_time) {
	reduce_plain_run((struct plain_run){
	    {"a", "b"}, {500, 50}, {500, 50}, .timing = TIMING_ASYNC, .waits = true});
	const struct rank_item *items = summary.rankings[KEY_PROGRAM].items.items;
	ck_assert_str_eq(items[0].name, "a");
	ck_assert_str_eq(items[1].name, "b");
	ck_assert_double_eq_tol(items[1].ns / (49 * 5 * 50 * NS_PER_US), 1, 0.1);
}

TEST(intervals_allow_for_a_tally_that_also_covers_skipped_frames) {
	reduce_plain_run((struct plain_run){{"a", "b"},
	                                    {500, 100},
	                                    {100, 500},
	                                    .timing = TIMING_ASYNC,
	                                    .request.skip.from = {RANGE_FRAME, .value = 125}});
	ck_assert_uint_eq(summary.frames, 25);
	const struct ranking *ranking = &summary.rankings[KEY_PROGRAM];
	ck_assert_uint_eq(ranking->items.count, 2);
	for (size_t i = 0; i < 2; i++) {
		const struct rank_item *item = &ranking->items.items[i];
		double true_ns = 25 * 5 * (item->name[0] == 'a' ? 100 : 500) * (double)NS_PER_US;
		ck_assert(item->low_ns <= true_ns && true_ns <= item->high_ns);
	}
}
