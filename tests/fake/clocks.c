/* Times are true, or are marked as missing, whatever the driver's timer does. */

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

#define CALLS "GLPROF_DETAIL=call"
#define GL_GPU_DISJOINT_EXT 0x8FBB

static void assert_draws_take(const struct recording *run, int64_t ns, int64_t tolerance) {
	for (size_t i = 0; i < run->count; i++) {
		const struct frame *frame = run->frames[i];
		EXPECT(frame->number == i && frame->event_count == 2);
		if (frame->timing != TIMING_NONE) {
			ck_assert_int_le(llabs(frame->events[1].duration_ns - ns), tolerance);
		} else {
			ck_assert_int_eq(frame_totals(frame).total_ns, 0);
		}
	}
}

static const unsigned delays[] = {0, 3, 40};

SCENARIO(late_results) {
	fake.delay_frames = delays[variant];
	fake_context();
	fake_frames(200, 1, 7);
	EXPECT(fake.waits == 0 && fake.youngest_poll == 1 + 4);
	EXPECT(fake.polls <= 2 * 200 && fake.queries <= 256);
}

TEST_EACH(results_are_polled_late_and_never_waited_for, LENGTH(delays)) {
	struct recording run = record("late_results", _i, CALLS);
	ck_assert_int_eq(run.count, 200);
	ck_assert_int_eq(run.untimed, 0);
	ck_assert_int_eq(run.frames[0]->timing, TIMING_ASYNC);
	assert_draws_take(&run, 7000, 0);
}

SCENARIO(latency) {
	fake_context();
	fake_frames(30, 1, 7);
	EXPECT(fake.youngest_poll == 1 + 9);
}

TEST(latency_is_a_setting) {
	ck_assert_int_eq(record("latency", 0, "GLPROF_LATENCY=9").count, 30);
}

SCENARIO(no_results) {
	fake.never = true;
	fake_context();
	fake_frames(3000, 1, 7);
	EXPECT(fake.waits == 0 && fake.queries <= 8192);
}

TEST(results_that_never_come_leave_frames_without_times) {
	struct recording run = record("no_results", 0, CALLS);
	ck_assert_int_eq(run.count, 3000);
	ck_assert_int_eq(run.untimed, 3000);
	ck_assert_int_eq(occurrences(run.outcome.err, "did not arrive"), 1);
}

/* A 30-bit clock wraps every 1.07 s, so these frames cross that twice, mostly inside a draw. */
SCENARIO(odd_clock) {
	fake.counter_bits = variant == 0 ? 30 : variant == 1 ? 36 : 64;
	fake.drift = variant == 2 ? 0.02 : 0;
	fake.missing = variant == 3 ? "glGetInteger64v" : "";
	fake_context();
	for (int i = 0; i < (variant % 2 == 0 ? 44 : 4); i++) {
		fake_frames(1, 1, 49000);
		clock_sleep(50 * NS_PER_MS);
	}
}

TEST_EACH(narrow_and_drifting_clocks_stay_on_the_cpu_timeline, 4) {
	struct recording run = record("odd_clock", _i, CALLS);
	ck_assert_int_eq(run.untimed, 0);
	assert_draws_take(&run, 49 * NS_PER_MS, _i == 2 ? NS_PER_MS : 0);
	for (size_t i = run.count / 2; i < run.count; i++) {
		const struct frame *frame = run.frames[i];
		int64_t late = frame->events[0].start_ns - (frame->start_ns + frame->frame_ns);
		ck_assert_int_lt(llabs(late), 15 * NS_PER_MS);
	}
}

static const struct {
	const char *version, *extensions, *missing, *warning;
	int bits;
} timers[] = {
    {"2.1 Fake", "GL_A GL_ARB_timer_query", "", NULL, 64},
    {"OpenGL ES 2.0", "GL_EXT_disjoint_timer_query", "", NULL, 64},
    {"2.1 Fake", "GL_ARB_timer_query2", "", "neither OpenGL 3.3 nor", 64},
    {"OpenGL ES 3.2", "", "", "lacks EXT_disjoint", 64},
    {"3.3 Fake", "", "", "zero bits", 0},
    {"OpenGL ES 3.0", "GL_EXT_disjoint_timer_query", "glQueryCounterEXT",
     "lacks a timer query entry", 64},
};

SCENARIO(timer_kind) {
	fake.version = timers[variant].version;
	fake.extensions = timers[variant].extensions;
	fake.missing = timers[variant].missing;
	fake.counter_bits = timers[variant].bits;
	for (int i = 0; i < 2; i++) {
		fake_context();
		fake_frames(10, 1, 7);
	}
	EXPECT((fake.stamps == 0) == (timers[variant].warning != NULL));
}

TEST_EACH(without_a_timer_frames_keep_cpu_times_and_counts, LENGTH(timers)) {
	struct recording run = record("timer_kind", _i, CALLS);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 20);
	ck_assert_int_gt(run.frames[5]->frame_ns, 0);
	ck_assert_int_eq(run.untimed, timers[_i].warning != NULL ? 20 : 0);
	ck_assert_int_eq(occurrences(run.outcome.err,
	                             timers[_i].warning != NULL ? timers[_i].warning : "no GPU times"),
	                 timers[_i].warning != NULL);
	assert_draws_take(&run, 7000, 0);
}

static bool take_disjoint(void) {
	GLint disjoint = 0;
	glGetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);
	return disjoint != 0;
}

/* Either glprof or the program reads the flag first. */
SCENARIO(disjoint) {
	fake.version = "OpenGL ES 3.0";
	fake.extensions = "GL_EXT_disjoint_timer_query";
	fake_context();
	fake_frames(20, 1, 7);
	fake.disjoint = true;
	fake_frames(variant, 1, 7);
	EXPECT(take_disjoint() && !take_disjoint());
	fake_frames(20 - variant, 1, 7);
}

TEST_EACH(a_disjoint_event_voids_frames_and_still_reaches_the_program, 2) {
	struct recording run = record("disjoint", _i * 10, CALLS);
	ck_assert_int_eq(run.count, 40);
	ck_assert_int_eq(run.frames[19]->timing, TIMING_NONE);
	ck_assert_int_eq(run.untimed, 4 + _i);
}

SCENARIO(lost_context) {
	fake_context();
	fake_frames(20, 1, 7);
	fake.lost = true;
	fake_frames(2, 1, 7);
	unsigned calls = fake.calls_when_lost;
	fake_frames(18, 1, 7);
	EXPECT(fake.calls_when_lost == calls);
}

TEST(a_lost_context_gives_no_made_up_times) {
	struct recording run = record("lost_context", 0, CALLS);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 40);
	ck_assert_int_eq(run.untimed, 24);
	ck_assert_int_eq(occurrences(run.outcome.err, "was lost"), 1);
	assert_draws_take(&run, 7000, 0);
}

SCENARIO(multiview) {
	fake.extensions = variant ? "GL_EXT_multiview_timer_query" : "";
	fake_context();
	((PFNGLFRAMEBUFFERTEXTUREMULTIVIEWOVRPROC)eglGetProcAddress(
	    "glFramebufferTextureMultiviewOVR"))(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 1, 0, 0, 2);
	fake_frames(10, 1, 7);
}

TEST_EACH(multiview_is_timed_only_where_that_is_defined, 2) {
	ck_assert_int_eq(record("multiview", _i, CALLS).untimed, _i ? 0 : 10);
}
