/* A run of which only the hitches are kept ranks as the whole run does. */

#include "preload/output/keep.h"
#include "tests/unit/analyse.h"

#define FRAMES 600
#define DRAWS 40 /* a frame, of two programs in turn */
#define ONE_IN 20

enum world {
	IDLE_IN_SAMPLES,
	IDLE_IN_CALLS,
	IDLE_IN_HALF_THE_FRAMES,
	IDLE_IN_A_LONE_CALL,
	COSTLIER_NEAR_HITCHES,
};

/* Means a frame in milliseconds, of programs "a" and "b"; 0 where nothing can tell them apart. */
static const double expected_ms[][2] = {
    [IDLE_IN_SAMPLES] = {2, 3},
    [IDLE_IN_CALLS] = {2, 3},
    [IDLE_IN_HALF_THE_FRAMES] = {2.5, 3.75}, /* with their parts of 1.25 ms of idle time */
    [IDLE_IN_A_LONE_CALL] = {0, 0},
    [COSTLIER_NEAR_HITCHES] = {2 + 4.0 * 11 / 30, 3},
};

static const char *const programs[2] = {"a", "b"};
static unsigned short state[3];

static int64_t draw_ns(enum world world, uint64_t number, int draw) {
	bool near_hitch = number % 30 >= 10 && number % 30 <= 20;
	int64_t us = draw % 2 == 1                                              ? 150
	             : world == COSTLIER_NEAR_HITCHES && near_hitch             ? 300
	             : world == IDLE_IN_HALF_THE_FRAMES && number >= FRAMES / 2 ? 225
	             : world == IDLE_IN_A_LONE_CALL && draw == 0                ? 1100
	                                                                        : 100;
	return us * NS_PER_US;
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
	bool samples = world != IDLE_IN_CALLS && world != IDLE_IN_A_LONE_CALL;
	frame->event_count = 0;
	for (int draw = 0; draw < DRAWS; draw++) {
		int64_t ns = draw_ns(world, frame->number, draw);
		if (samples ? erand48(state) * ONE_IN < 1 : world == IDLE_IN_CALLS || draw < 2) {
			events[frame->event_count++] = (struct event){{"glDrawArrays()", programs[draw % 2]},
			                                              .duration_ns = ns,
			                                              .calls = 1,
			                                              .sample_weight = samples ? ONE_IN - 1 : 0,
			                                              .category = CATEGORY_RENDER};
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
	bool waits = world == IDLE_IN_HALF_THE_FRAMES ? frame->number >= FRAMES / 2
	                                              : world != COSTLIER_NEAR_HITCHES;
	frame->idle_ns = waits ? frame_totals(frame).total_ns : 0;
	frame->frame_ns *= world == COSTLIER_NEAR_HITCHES && frame->number % 30 == 15 ? 3 : 1;
}

static void add_frame(void *events, struct frame *frame) {
	*(size_t *)events += frame->event_count;
	add_to_summary(frame);
}

/* Returns the number of events that were kept. */
static size_t analyse_world(enum world world, bool hitches_only) {
	size_t events = 0;
	struct hitch_filter filter = {.sink = add_frame, .data = &events};
	memset(state, 0, sizeof(state));
	restart_summary();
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
	ck_assert(summary_analyse(&summary));
	return events;
}

static void assert_ranking(const double ms[2]) {
	const struct rank_item *items = summary.rankings[KEY_PROGRAM].items.items;
	if (ms[0] == 0) {
		ck_assert_str_eq(items[0].name, RANK_MERGED);
		return;
	}
	for (int place = 0; place < 2; place++) {
		int program = (ms[1] > ms[0]) != place;
		ck_assert_str_eq(items[place].name, programs[program]);
		ck_assert_double_eq_tol(items[place].ns / FRAMES / NS_PER_MS, ms[program], 0.2);
	}
}

TEST_EACH(the_ranking_is_that_of_the_whole_run, LENGTH(expected_ms)) {
	size_t all_events = analyse_world(_i, false);
	assert_ranking(expected_ms[_i]);
	ck_assert_uint_lt(analyse_world(_i, true), all_events);
	assert_ranking(expected_ms[_i]);
}
