/* What the sampler plans, for frames that exist only as numbers. */

#include "gl/sampler.h"
#include "tests/support/test.h"

#define FRAME_NS (10 * NS_PER_MS)
#define EVENT_NS (10 * NS_PER_US)
#define ITEMS 100
#define HEAVY 7

static struct sampler *sampler;
static struct item_history items[ITEMS];
static double times_alone[ITEMS], weights[ITEMS];
static int64_t hidden_ns; /* what an event costs the frame unseen */
static bool starved;

static void start(enum detail_option detail) {
	sampler = sampler_create(&(struct recorder_options){.detail = detail, .budget = 2},
	                         (struct sampler_traits){.may_flush = starved}, 1);
}

/* Each call is a run of its own. They take 1 µs, but HEAVY takes 200. Returns the number of events.
 */
static size_t play_frame(uint32_t calls) {
	struct frame_plan plan = *sampler_current_plan(sampler);
	size_t events = 0;
	bool open = false;
	for (uint32_t call = 0; call < calls; call++) {
		size_t item = call % ITEMS;
		struct choice choice = call < plan.single_calls ? (struct choice){.alone = true}
		                                                : sampler_choose(sampler, &items[item]);
		events += choice.alone || !open;
		open = !choice.alone;
		if (choice.alone) {
			times_alone[item]++;
			weights[item] += choice.weight + 1;
			sampler_learn_run(sampler, &items[item], (item == HEAVY ? 200 : 1) * NS_PER_US);
		}
	}
	bool flushed = plan.chosen && plan.lap_calls > 0;
	struct event whole = {.calls = calls, .duration_ns = flushed ? NS_PER_MS : FRAME_NS};
	struct frame frame = {
	    .events = &whole,
	    .event_count = 1,
	    .frame_ns = FRAME_NS + (int64_t)events * (EVENT_NS + hidden_ns),
	    .overhead_ns = (int64_t)events * (EVENT_NS + sampler_hidden_cost(sampler)),
	    .idle_ns = starved && !flushed ? FRAME_NS : 0,
	};
	sampler_plan(sampler, (struct frame_shape){FRAME_NS, 0, calls, calls, 1, 1, 0},
	             (struct prices){EVENT_NS, EVENT_NS, 0});
	sampler_learn(sampler, &plan, &frame, events);
	return events;
}

static double mean_events(int frames, uint32_t calls) {
	double sum = 0;
	for (int frame = 0; frame < frames; frame++) {
		sum += (double)play_frame(calls);
	}
	return sum / frames;
}

TEST_EACH(a_fixed_detail_ignores_the_budget, 2) {
	start(_i ? DETAIL_OPTION_CALL : DETAIL_OPTION_FRAME);
	ck_assert_double_eq(mean_events(20, 1000), _i ? 1000 : 1);
	free(sampler);
}

TEST_EACH(every_call_is_timed_alone_only_while_that_fits_the_budget, 2) {
	uint32_t calls = _i ? 2000 : 10;
	start(DETAIL_OPTION_AUTO);
	play_frame(calls);
	double events = mean_events(500, calls);
	ck_assert_double_le(events * EVENT_NS, FRAME_NS / 50.0);
	ck_assert(_i ? events > 6 : events == calls);
	free(sampler);
}

TEST(samples_go_where_the_time_is_and_stand_for_all_runs) {
	start(DETAIL_OPTION_AUTO);
	mean_events(2000, 1000);
	double all_weights = 0;
	for (size_t item = 0; item < ITEMS; item++) {
		ck_assert(item == HEAVY ||
		          (times_alone[item] > 0 && times_alone[item] < times_alone[HEAVY] / 10));
		all_weights += weights[item];
	}
	ck_assert_double_eq_tol(weights[HEAVY] / 20000, 1, 0.1);
	ck_assert_double_eq_tol(all_weights / 2e6, 1, 0.1);
	free(sampler);
}

TEST(a_cost_that_only_the_frame_time_shows_is_found_and_kept_in_the_budget) {
	hidden_ns = 3 * EVENT_NS;
	start(DETAIL_OPTION_AUTO);
	mean_events(500, 1000);
	ck_assert_double_eq_tol((double)sampler_hidden_cost(sampler) / (double)hidden_ns, 1, 0.2);
	ck_assert_double_le(mean_events(500, 1000) * (double)(EVENT_NS + hidden_ns), FRAME_NS / 50.0);
	free(sampler);
}

TEST_EACH(frames_are_flushed_only_where_the_gpu_waits, 2) {
	starved = true;
	start(DETAIL_OPTION_FRAME);
	starved = _i;
	int flushed = 0;
	for (int frame = 0; frame < 400; frame++) {
		play_frame(1000);
		const struct frame_plan *plan = sampler_current_plan(sampler);
		flushed += frame >= 200 && plan->chosen && plan->lap_calls > 0;
	}
	ck_assert_int_eq(flushed > 0, starved);
	free(sampler);
}

TEST_EACH(samples_wait_for_a_software_renderer_in_a_few_frames_if_it_lags_behind, 2) {
	sampler = sampler_create(&(struct recorder_options){.detail = DETAIL_OPTION_AUTO, .budget = 2},
	                         (struct sampler_traits){.costly_events = true}, 1);
	int waiting = 0;
	for (int i = 0; i < 1000; i++) {
		struct frame frame = {.timing = TIMING_SYNC, .frame_ns = FRAME_NS, .lag_ns = FRAME_NS};
		frame.swap_ns = _i ? 0 : FRAME_NS;
		sampler_learn(sampler, sampler_current_plan(sampler), &frame, 0);
		sampler_plan(sampler, (struct frame_shape){FRAME_NS, 0, 1000, 1000, 1, 1, 0},
		             (struct prices){EVENT_NS, 0, 0});
		waiting += sampler_current_plan(sampler)->isolates_samples;
	}
	ck_assert(_i ? waiting > 10 && waiting < 60 : waiting == 0);
	free(sampler);
}
