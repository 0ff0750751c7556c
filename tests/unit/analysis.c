#include <math.h>

#include "report/finding/hitch_text.h"
#include "report/render/summary.h"
#include "tests/unit/analyse.h"

static void ramp(struct frame *frame, int variant) {
	frame->frame_ns = ((int64_t)frame->number + 1) * NS_PER_MS;
	frame->timing = frame->number == 0 ? TIMING_NONE : TIMING_ASYNC;
	frame->events[0].duration_ns = frame->number == 0 ? 0 : NS_PER_MS;
	frame->boundary = (int)frame->number == variant ? BOUNDARY_EXIT : BOUNDARY_SWAP;
}

TEST(statistics_follow_their_definitions) {
	analyse(201, ramp, 200);
	ck_assert_double_eq(summary.frame_time.mean, 100.5);
	ck_assert_double_eq(summary.frame_time.median, 100.5);
	ck_assert_double_eq_tol(summary.frame_time.p99, 198.01, 1e-9);
	ck_assert_double_eq(summary.frame_time.worst_mean, 199.5);
	ck_assert_double_eq(summary.categories[CATEGORY_COMPUTE].mean, 1);
}

static void mostly_background(struct frame *frame, int variant) {
	frame->context = frame->number % 4 == 0 ? 1 : 2;
	frame->boundary = frame->context == 1 ? BOUNDARY_SWAP : variant;
	frame->event_count = frame->context == 1 ? 4 : 1;
}

TEST(a_background_context_does_not_dilute_the_shown_frames) {
	analyse(40, mostly_background, BOUNDARY_FLUSH);
	ck_assert_double_eq(summary.categories[CATEGORY_RENDER].median, 6);
	ck_assert_double_eq(summary.categories[CATEGORY_COMPUTE].mean, 4);
	ck_assert_int_eq(summary.frame_time.count, 10);
}

static void lengthen(struct frame *frame, int variant) {
	static const int64_t us[][2] = {{10000, 14000}, {10000, 14001}, {50000, 60000}, {50000, 60001}};
	frame->frame_ns = us[variant][frame->number == 20] * NS_PER_US;
}

TEST_EACH(a_hitch_exceeds_its_neighbours_by_both_margins, 4) {
	analyse(40, lengthen, _i);
	ck_assert_int_eq(summary.pacing.hitches.count, _i % 2);
}

static const struct {
	enum bound bound;
	enum timing timing;
	int frame_us, swap_us, asleep_us, process_us, overhead_us;
} limits[] = {
    {BOUND_CPU, TIMING_ASYNC, .frame_us = 25000},
    {BOUND_GPU, TIMING_ASYNC, 8000, .swap_us = 5000},
    /* Its events span the frame, but the GPU is done as soon as the program is. */
    {BOUND_CPU, TIMING_ASYNC, .frame_us = 8000},
    {BOUND_CPU, TIMING_SYNC, 16667, .swap_us = 2000},
    {BOUND_CAPPED, TIMING_SYNC, 50000, .asleep_us = 40000, .process_us = 20000},
    {BOUND_CPU, TIMING_ASYNC, 50000, .asleep_us = 40000, .process_us = 55000},
    {BOUND_GPU, TIMING_SYNC, 30000, .overhead_us = 21000},
};

static void limit(struct frame *frame, int index) {
	frame->timing = limits[index].timing;
	/* Only a limiter keeps frames exactly alike. */
	frame->frame_ns = (limits[index].frame_us + (int64_t)(frame->number * 37 % 101)) * NS_PER_US;
	frame->swap_ns = limits[index].swap_us * NS_PER_US;
	frame->usage = (struct usage){limits[index].asleep_us * NS_PER_US,
	                              .process_cpu_ns = limits[index].process_us * NS_PER_US};
	frame->overhead_ns = limits[index].overhead_us * NS_PER_US;
}

TEST_EACH(the_verdict_names_the_limit, LENGTH(limits)) {
	analyse(30, limit, _i);
	ck_assert_int_eq(bound_of_run(summary.pacing.bound_frames).bound, limits[_i].bound);
	ck_assert(_i != 2 || summary.busy.at_most);
}

static const char *worst_hitch(void) {
	static char text[512];
	struct buffer out = {0};
	ck_assert_int_eq(summary.pacing.hitches.count, 1);
	hitch_explain(&out, &summary.pacing.hitches.items[0]);
	snprintf(text, sizeof(text), "%s", buffer_text(&out));
	array_finish(&out);
	return text;
}

static void heavy_earlier(struct frame *frame, int variant) {
	frame->counted = true;
	frame->events[2].duration_ns += (int)frame->number == 20 - variant ? 50 * NS_PER_MS : 0;
	frame->swap_ns = frame->number == 20 ? 50 * NS_PER_MS : 0;
	frame->frame_ns += frame->swap_ns;
}

TEST(a_long_swap_is_blamed_on_a_heavy_frame_just_before) {
	analyse(40, heavy_earlier, 2);
	ck_assert_str_eq(worst_hitch(), "50.0 ms of GPU time in glDrawElements (water) in frame 18");
}

static void stutter(struct frame *frame, int variant) {
	static struct stall stall = {.duration_ns = 40 * NS_PER_MS, .calls = 1};
	struct event *event = &frame->events[2];
	frame->timing = TIMING_SYNC;
	if (frame->number != 20) {
		return;
	}
	frame->frame_ns += 300 * NS_PER_MS;
	event->duration_ns += 100 * NS_PER_MS;
	if (variant == 0) {
		*event = (struct event){{"glBegin()"},
		                        event->start_ns,
		                        event->duration_ns,
		                        .common_name = "glDrawElements()",
		                        .calls = 200,
		                        .common_calls = 190,
		                        .category = CATEGORY_RENDER,
		                        .mixed = 1U << KEY_CALL};
	} else {
		stall.in_draw = variant == 1;
		stall.name = variant == 1 ? "glDrawElements()" : "glLinkProgram()";
		frame->stalls = &stall;
		frame->stall_count = 1;
	}
}

TEST_EACH(the_parts_of_a_hitch_add_up, 3) {
	static const char *const expected[] = {
	    "200.0 ms more on the CPU or asleep, outside the measured GL calls; 100.0 ms of GPU time "
	    "in "
	    "200 calls, 95% of them glDrawElements",
	    "200.0 ms more on the CPU or asleep, outside the measured GL calls; 60.0 ms of GPU time in "
	    "glDrawElements (water); 40.0 ms in glDrawElements, at the first use of a program, in "
	    "which "
	    "the driver compiles",
	    "160.0 ms more on the CPU or asleep, outside the measured GL calls; 100.0 ms of GPU time "
	    "in "
	    "glDrawElements (water); 40.0 ms in glLinkProgram"};
	analyse(40, stutter, _i);
	ck_assert_str_eq(worst_hitch(), expected[_i]);
}

/* Two windows, redrawn every 20 ms; with one context, or one each. */
static void two_windows(struct frame *frame, int own_contexts) {
	int64_t pair = (int64_t)frame->number / 2;
	bool second = frame->number % 2 == 1;
	frame->surface = own_contexts ? 1 : 1 + second;
	frame->context = own_contexts ? 1 + second : 1;
	frame->frame_ns = (own_contexts ? 20 : second ? 8 : 12) * NS_PER_MS;
	sample_move(frame, (20 * pair + (second ? 40 : 32)) * NS_PER_MS - frame->frame_ns);
}

TEST_EACH(windows_that_are_redrawn_together_make_one_frame, 2) {
	analyse(100, two_windows, _i);
	ck_assert(summary.frames == 50 && summary.pacing.hitches.count <= 1);
	ck_assert_double_eq(summary.frame_time.mean, 20);
	ck_assert_double_eq(summary.gpu_time.median, 15);
}

static void one_window_then_another(struct frame *frame, int variant) {
	frame->surface = frame->number >= 30 && frame->number < 30 + (uint64_t)variant ? 2 : 1;
}

TEST(windows_that_take_turns_keep_their_frames) {
	analyse(100, one_window_then_another, 20);
	ck_assert(summary.frames == 100 && summary.pacing.hitches.count == 0);
}

static void long_load(struct frame *frame, int boundary) {
	frame->boundary = frame->number >= 20 && frame->number < 29 ? boundary : BOUNDARY_SWAP;
}

TEST_EACH(the_pieces_of_a_long_frame_make_one_hitch, 2) {
	analyse(50, long_load, _i ? BOUNDARY_FLUSH : BOUNDARY_TIMER);
	ck_assert(summary.frames == 41 && summary.pacing.hitches.count == 1);
	ck_assert_int_eq(summary.pacing.hitches.items[0].row->frame_ns, 100 * NS_PER_MS);
}

static void front_buffer(struct frame *frame, int first_frames) {
	frame->boundary = BOUNDARY_FLUSH;
	frame->frame_ns *= frame->number == 0 ? first_frames : 1;
	for (size_t i = 0; frame->number == 0 && i < frame->event_count; i++) {
		frame->events[i].calls *= (uint32_t)first_frames;
		frame->events[i].duration_ns *= first_frames;
	}
}

TEST(the_first_second_of_a_program_that_only_flushes_is_many_frames) {
	analyse(51, front_buffer, 100);
	ck_assert(summary.frames == 150 && summary.pacing.hitches.count == 0);
	ck_assert_double_eq(summary.frame_time.max, 10);
	ck_assert_double_eq(summary.gpu_time.mean, 7.5);
}

static void loads_then_finishes(struct frame *frame, int calls) {
	frame->boundary = BOUNDARY_FINISH;
	frame->frame_ns *= frame->number == 0 ? 100 : 1;
	frame->events[1].calls = frame->number == 0 ? (uint32_t)calls : 1;
}

TEST(the_calls_of_loading_are_not_taken_for_frames) {
	analyse(50, loads_then_finishes, 20000);
	ck_assert_int_eq(summary.frames, 50);
}

static void two_threads(struct frame *frame, int frozen_ms) {
	two_windows(frame, true);
	frame->thread = frame->context;
	frame->frame_ns += frame->number == 41 ? frozen_ms * NS_PER_MS : 0;
	frame->start_ns -= frame->number == 41 ? frozen_ms * NS_PER_MS : 0;
}

TEST(a_window_with_its_own_thread_has_its_own_hitches) {
	analyse(100, two_threads, 500);
	ck_assert(summary.frames == 50 && summary.pacing.hitches.count == 1);
	ck_assert_int_eq(summary.pacing.hitches.items[0].row->number, 41);
}

/* The program needs 1 ms for a frame, and the GPU 10. */
static void runs_ahead(struct frame *frame, int untimed) {
	frame->frame_ns = NS_PER_MS;
	frame->start_ns /= 10;
	bool lost = frame->number >= 40 && frame->number < 40 + (uint64_t)untimed;
	frame->timing = lost ? TIMING_NONE : TIMING_ASYNC;
}

TEST_EACH(frames_last_until_the_gpu_has_finished_them, 2) {
	analyse(100, runs_ahead, 10 * _i);
	ck_assert_double_eq_tol(summary.frame_time.median, 10, 1e-3);
	ck_assert_double_lt(summary.frame_time.max, 10.01);
}

/* The renderer is two frames behind. Frame 40 waits for its queue, which the next two fill again.
 */
static void waits_for_the_queue(struct frame *frame, int timing) {
	static const int starts_ms[] = {400, 428, 429, 430};
	frame->timing = timing;
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].start_ns += 22500 * NS_PER_US;
	}
	uint64_t at = frame->number - 40;
	if (at < LENGTH(starts_ms) - 1) {
		frame->start_ns = starts_ms[at] * NS_PER_MS;
		frame->frame_ns = (starts_ms[at + 1] - starts_ms[at]) * NS_PER_MS;
	}
}

TEST(a_wait_for_a_lagging_software_renderer_is_no_hitch) {
	analyse(100, waits_for_the_queue, TIMING_SYNC);
	ck_assert_int_eq(summary.pacing.hitches.count, 0);
	ck_assert_double_eq_tol(summary.frame_time.max, 10, 1e-3);
	ck_assert_int_eq(row_end_ns(&summary.rows.items[40]), 428 * NS_PER_MS);
	analyse(100, waits_for_the_queue, TIMING_ASYNC);
	ck_assert_int_eq(summary.pacing.hitches.count, 1);
}

static void flushed_in_vain(struct frame *frame, int idle_ms) {
	frame->counted = true;
	frame->idle_ns = idle_ms * NS_PER_MS;
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].flushed = true;
	}
}

TEST_EACH(a_flushed_frame_that_may_be_mostly_idle_is_an_upper_bound, 2) {
	analyse(30, flushed_in_vain, 7 * _i);
	ck_assert_int_eq(summary.busy.at_most, _i);
}

static void timed_alone(struct frame *frame, int timing) {
	summary.times_every_call = true;
	frame->counted = true;
	frame->timing = (uint8_t)timing;
	frame->floor_ns = NS_PER_MS / 2;
}

/* The clear takes as long as an empty event. */
TEST_EACH(the_cost_of_timing_is_taken_off_the_events_that_hold_it, 2) {
	analyse(1, timed_alone, _i ? TIMING_SYNC : TIMING_ASYNC);
	ck_assert_double_eq(summary.categories[CATEGORY_RENDER].mean, _i ? 4 : 6);
	ck_assert_double_eq(summary.categories[CATEGORY_OTHER].mean, _i ? 0 : 0.125);
	ck_assert(_i || summary.busy.high_ns >= summary.busy.total_ns + 0.375e6);
	ck_assert_double_eq(summary.rankings[KEY_PROGRAM].items.items[0].ns, _i ? 3e6 : 4e6);
}

#define LONG_RUN 30000

static void hitch_now_and_then(struct frame *frame) {
	uint64_t number = frame->number;
	frame->frame_ns += (int64_t)(number * 7919 % 1000);
	frame->frame_ns += number % 100 == 50 ? (int64_t)(10000 + number) * NS_PER_US : 0;
	frame->frame_ns = number == 1234 ? 600 * NS_PER_S : frame->frame_ns;
	frame->events[1].duration_ns += (int64_t)(number % 7) * NS_PER_US;
}

TEST(a_long_run_gives_the_same_in_blocks_and_keeps_its_worst_hitches) {
	struct summary results[2];
	for (int in_blocks = 0; in_blocks < 2; in_blocks++) {
		restart_summary((struct frame_request){0});
		summary.in_blocks = in_blocks;
		summary.most_hitches = 10;
		for (uint64_t number = 0; number < LONG_RUN; number++) {
			struct event events[4];
			struct frame frame = sample_frame(number, events);
			hitch_now_and_then(&frame);
			add_to_summary(&frame);
		}
		summary_analyse(&summary);
		ck_assert_int_eq(summary.rows.count < LONG_RUN / 3, in_blocks);
		ck_assert_uint_eq(summary.pacing.hitch_count, LONG_RUN / 100 + 1);
		ck_assert_double_eq_tol(summary.frame_time.max, 600000, 0.1);
		for (uint64_t place = 1; place < 10; place++) {
			ck_assert_uint_eq(summary.pacing.hitches.items[place].row->number,
			                  LONG_RUN + 50 - 100 * place);
		}
		results[in_blocks] = summary;
	}
	ck_assert_uint_eq(results[1].frames, LONG_RUN);
	ck_assert_double_eq(results[1].busy.total_ns, results[0].busy.total_ns);
	ck_assert_double_eq(results[1].gpu_time.p95, results[0].gpu_time.p95);
	ck_assert_double_eq(results[1].frame_time.median, results[0].frame_time.median);
	ck_assert_double_eq(results[1].frame_time.worst_mean, results[0].frame_time.worst_mean);
}

static int by_size(const void *a, const void *b) {
	return ORDER(*(const double *)a, *(const double *)b);
}

TEST_EACH(few_and_many_values_are_sorted_alike, 2) {
	double values[1000];
	size_t count = _i ? LENGTH(values) : 50;
	unsigned short seed[3] = {0};
	for (size_t i = 0; i < count; i++) {
		values[i] = i % 5 == 0 ? 0 : ldexp(erand48(seed) - 0.5, (int)i % 40 - 20);
	}
	double sorted[LENGTH(values)];
	qsort(memcpy(sorted, values, count * sizeof(*values)), count, sizeof(*values), by_size);
	stats_describe(values, count);
	ck_assert(values[0] < 0 && values[count - 1] > 0);
	ck_assert_mem_eq(values, sorted, count * sizeof(*values));
}

/* The loader works at the start, in the middle, or at the end. */
TEST_EACH(a_loaders_lines_are_no_frames_however_many_come_between_two_swaps, 3) {
	uint64_t first = (uint64_t)_i * 5000;
	restart_summary((struct frame_request){0});
	summary.in_blocks = true;
	for (uint64_t number = 0; number < LONG_RUN; number++) {
		struct event events[4];
		struct frame frame = sample_frame(number, events);
		if (number >= first && number < first + 20000) {
			frame.context = 2;
			frame.boundary = BOUNDARY_FLUSH;
			frame.frame_ns = NS_PER_MS;
		}
		add_to_summary(&frame);
	}
	summary_analyse(&summary);
	ck_assert_uint_eq(summary.frames, 10000);
	ck_assert_double_eq(summary.frame_time.min, 10);
}
