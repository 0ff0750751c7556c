#include "report/analyze/summary.h"
#include "report/render/hitch_text.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"
#include "util/intern.h"

static struct summary summary;
static struct intern_table strings;

static void add(struct frame *frame) {
	for (size_t i = 0; i < frame->event_count; i++) {
		for (int key = 0; key < KEY_COUNT; key++) {
			const char **text = &frame->events[i].keys[key];
			*text = *text != NULL ? intern(&strings, *text, strlen(*text), SIZE_MAX) : NULL;
		}
	}
	ck_assert(summary_add(&summary, frame));
}

static void analyse(int frames, void (*change)(struct frame *frame, int variant), int variant) {
	summary_init(&summary, (struct skip){0}, 1U << KEY_PROGRAM);
	for (int number = 0; number < frames; number++) {
		struct event events[4];
		struct frame frame = sample_frame((uint64_t)number, events);
		change(&frame, variant);
		add(&frame);
	}
	ck_assert(summary_settle(&summary));
}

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

static void limit(struct frame *frame, int bound) {
	frame->frame_ns = bound == BOUND_GPU     ? 8 * NS_PER_MS
	                  : bound == BOUND_VSYNC ? 16667 * NS_PER_US
	                                         : 25 * NS_PER_MS;
	frame->swap_ns = bound == BOUND_CPU ? 0 : 5 * NS_PER_MS;
}

TEST_EACH(the_verdict_names_the_limit, BOUND_COUNT) {
	double shares[BOUND_COUNT];
	analyse(30, limit, _i);
	ck_assert_int_eq(pacing_verdict(&summary.pacing, shares), _i);
	ck_assert_double_eq(shares[_i], 1);
}

static void heavy_earlier(struct frame *frame, int variant) {
	frame->events[2].duration_ns += (int)frame->number == 20 - variant ? 50 * NS_PER_MS : 0;
	frame->swap_ns = frame->number == 20 ? 50 * NS_PER_MS : 0;
	frame->frame_ns += frame->swap_ns;
}

TEST(a_long_swap_is_blamed_on_a_heavy_frame_just_before) {
	struct buffer text = {0};
	analyse(40, heavy_earlier, 2);
	hitch_explain(&text, &summary.pacing.hitches.items[0]);
	ck_assert_str_eq(buffer_text(&text),
	                 "54.0 ms of GPU time in glDrawElements (water) in frame 18");
	array_finish(&text);
}

/* A run of 1,000 calls at 1 µs and one at 3 ms. Timed alone, each takes 20 µs more. */
static void sampled(struct frame *frame, int with_samples) {
	struct event *events = frame->events;
	events[0] = (struct event){{"glDrawArrays()"},
	                           .duration_ns = 4 * NS_PER_MS,
	                           .calls = 1001,
	                           .category = CATEGORY_RENDER,
	                           .mixed = 1U << KEY_PROGRAM};
	events[1].duration_ns = 21 * NS_PER_US;
	events[1].sample_weight = 1000;
	events[2].duration_ns = 3020 * NS_PER_US;
	events[2].sample_weight = 1;
	events[1].split = events[2].split = true;
	frame->event_count = with_samples ? 3 : 1;
}

TEST(estimates_allow_for_the_cost_of_timing_a_call_alone) {
	analyse(1, sampled, true);
	const struct rank_item *items = summary.rankings[KEY_PROGRAM].items.items;
	ck_assert_str_eq(items[0].name, "bbbb");
	ck_assert_double_eq_tol(items[0].estimated_ns, 3e6, 1);
	ck_assert_double_eq_tol(items[1].estimated_ns, 1e6, 1);
	ck_assert_double_eq_tol(items[1].calls, 1001, 1e-6);
}

TEST(without_samples_merged_time_is_given_to_no_one) {
	analyse(1, sampled, false);
	ck_assert_int_eq(summary.rankings[KEY_PROGRAM].items.count, 1);
	ck_assert_str_eq(summary.rankings[KEY_PROGRAM].items.items[0].name, RANK_MERGED);
}
