/* Memory stays bounded, and what is lost past a cap is counted. */

#include <unistd.h>

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

SCENARIO(huge_frames) {
	fake_context();
	for (int i = 0; i < 6; i++) {
		fake_frames(1, variant - 1, 1);
		clock_sleep(250 * NS_PER_MS);
	}
}

TEST(a_hundred_thousand_calls_a_frame_fit) {
	struct recording run = record("huge_frames", 100000, "GLPROF_DETAIL=call GLPROF_LATENCY=1");
	ck_assert_int_eq(run.events, 600000);
	ck_assert_int_eq(run.dropped + run.lost, 0);
}

SCENARIO(overfull) {
	fake.never = variant;
	fake_context();
	fake_swap();
	fake_frames(variant ? 5 : 1, variant ? 249999 : 299999, 1);
}

TEST(calls_past_the_cap_of_a_frame_are_counted) {
	struct recording run = record("overfull", 0, "GLPROF_DETAIL=call GLPROF_BOUNDARY=swap");
	ck_assert_int_eq(run.events, 262144);
	ck_assert_int_eq(run.dropped, 300000 - 262144);
	ck_assert_int_eq(occurrences(run.outcome.err, "as dropped"), 1);
}

TEST(calls_past_the_cap_of_the_ring_are_counted) {
	struct recording run = record("overfull", 1, "GLPROF_DETAIL=call GLPROF_BOUNDARY=swap");
	ck_assert_int_eq(run.count + run.lost, 6);
	ck_assert_int_gt(run.frames[run.count - 1]->dropped, 200000);
	ck_assert_int_eq(run.frames[run.count - 1]->dropped + run.frames[run.count - 1]->event_count,
	                 250000);
}

SCENARIO(crowd) {
	for (int i = 0; i < 1030; i++) {
		fake_context();
		fake_frames(1, 1, 1);
	}
	fake_use(NULL);
}

TEST(contexts_past_the_cap_count_as_lost_frames) {
	struct recording run = record("crowd", 0, "");
	ck_assert_int_eq(run.count, 1024);
	ASSERT_HAS(run.outcome.err, "6 of 1030 frames were lost");
}

/* Sanitizers hold freed memory back. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

static long resident_kb(void) {
	char text[128] = "";
	FILE *file = fopen("/proc/self/statm", "r");
	EXPECT(file != NULL && fgets(text, sizeof(text), file) != NULL && fclose(file) == 0);
	return strtol(strchr(text, ' '), NULL, 10) * getpagesize() / 1024;
}

/* Frames come in bursts of one size, so that the queue reaches its working size early. */
SCENARIO(long_life) {
	long early = 0;
	EGLContext context = fake_context();
	for (int part = 0; part < 1000; part++) {
		fake_frames(variant ? 8 : 1000, 1, 1);
		if (variant) {
			eglDestroyContext(FAKE_DISPLAY, context);
			context = fake_context();
		}
		clock_sleep(variant ? NS_PER_MS : 12 * NS_PER_MS);
		early = part == 200 ? resident_kb() : early;
	}
	printf("%ld kB, then %ld kB\n", early, resident_kb());
	EXPECT(resident_kb() - early < (variant ? 2048 : 16384));
}

TEST_EACH(a_million_frames_and_a_thousand_contexts_leave_memory_flat, 2) {
	output_of("LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.gz $SELF long_life %d", _i);
	ck_assert_str_eq(output_of("zcat r.gz | wc -l"), _i ? "8000" : "1000000");
}

#endif
