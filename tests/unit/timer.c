#include "gl/timer.h"
#include "tests/support/test.h"

TEST_EACH(rounding_keeps_each_category_s_sum, 3) {
	static const struct {
		enum timing timing;
		int64_t floor_ns, tick_ns;
	} cases[] = {{TIMING_SYNC, 23000, 10000}, {TIMING_SYNC, 8000, 1000}, {TIMING_ASYNC, 23000, 1}};
	struct timer timer = {.timing = cases[_i].timing, .floor_ns = cases[_i].floor_ns};
	int64_t tick_ns = cases[_i].tick_ns;
	int64_t error_ns[2] = {0};
	for (int i = 0; i < 1000; i++) {
		int64_t true_ns = i % 2 == 0 ? 23400 : 107777;
		struct event event = {.duration_ns = true_ns, .category = (uint8_t)(i % 2)};
		timer_round(&timer, &event);
		error_ns[i % 2] += event.duration_ns - true_ns;
		ck_assert_int_eq(event.duration_ns % tick_ns, 0);
		ck_assert_int_le(llabs(error_ns[i % 2]), tick_ns / 2);
	}
}
