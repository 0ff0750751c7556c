/* What happens to a program while it runs goes into its report. */

#include <signal.h>
#include <unistd.h>

#include "preload/glprof.h"
#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

#define SUMMARY "glprof summary --json report.jsonl.gz | jq -c "

static void play(int frames) {
	for (int frame = 0; frame < frames; frame++) {
		fake_frames(1, 1, 1);
		clock_sleep(5 * NS_PER_MS);
	}
}

SCENARIO(marked) {
	fake_context();
	fake_frames(20, 1, 1);
	glprof_mark("play");
	glprof_mark("not a name");
	fake_frames(30, 1, 1);
	glprof_mark("boss");
	glprof_mark("phase.1");
	fake_frames(10, 1, 1);
}

TEST(a_program_marks_its_frames_and_the_library_takes_ranges_of_marks) {
	ASSERT_HAS(record("marked", 0, "").outcome.err, "a mark is ignored");
	ck_assert_str_eq(output_of("zcat report.jsonl.gz | jq -c 'select(.marks) | [.frame, .marks]'"),
	                 "[20,\"play\"]\n[50,\"boss phase.1\"]");
	ck_assert_str_eq(output_of(SUMMARY "'[.selection[]]'"), "[20,59,40,\"mark\"]");
	struct recording run = record("marked", 0, "GLPROF_FRAMES=play-boss");
	ck_assert(run.count == 30 && run.frames[0]->number == 20);
	ck_assert_int_eq(record("marked", 0, "GLPROF_FRAMES=boss-").count, 10);
}

TEST(ctl_marks_the_present_frame) {
	output_of(
	    "LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=report.jsonl.gz $SELF until_told & p=$!; "
	    "trap 'touch quit; wait' EXIT; "
	    "at() { until glprof ctl --json $p status | jq -e \".frames | select(. > $1)\"; do sleep "
	    "0.05; done; }; "
	    "at 20 > before && glprof ctl $p mark play && at 0 > after && at $(($(cat after) + 5)) && "
	    "! glprof ctl $p mark 1st");
	output_of(SUMMARY "-e \".selection | .basis == \\\"mark\\\" and .first >= $(cat before) and "
	                  ".first <= $(cat after) + 1\"");
}

SCENARIO(syncs) {
	EGLBoolean (*set)(EGLDisplay, EGLint) = (void *)eglGetProcAddress("eglSwapInterval");
	fake_context();
	for (int interval = 0; interval < 3; interval++) {
		fake_frames(20, 1, 1);
		set(FAKE_DISPLAY, interval);
	}
}

TEST(the_swap_interval_is_recorded_once_the_program_sets_it) {
	struct recording run = record("syncs", 0, "");
	ck_assert_int_eq(run.frames[10]->swap_interval, NOT_KNOWN);
	ck_assert_int_eq(run.frames[30]->swap_interval, 0);
	ck_assert_int_eq(run.frames[50]->swap_interval, 1);
}

SCENARIO(restarts_video) {
	EGLContext first = fake_context();
	play(40);
	fake_use(EGL_NO_CONTEXT);
	eglDestroyContext(FAKE_DISPLAY, first);
	if (variant == 1) {
		eglTerminate(FAKE_DISPLAY);
	}
	clock_sleep(NS_PER_S);
	fake_context();
	play(40);
}

TEST_EACH(a_restart_of_the_video_is_a_freeze, 2) {
	record("restarts_video", _i, "");
	ck_assert_str_eq(
	    output_of(SUMMARY
	              "'[.frames, .frameTime.maxMs > 1000, .hitches[0].frame, .hitches[0].cause]'"),
	    "[80,true,40,\"restart\"]");
}

/* As Ctrl-Z and fg do, to both processes. */
TEST(a_stop_is_left_out_and_does_not_use_up_the_time_limit) {
	const char *text = output_of(
	    "set -m; glprof run --duration 2 -o report.jsonl.gz -- $SELF until_told & "
	    "until [ -s report.jsonl.gz ]; do sleep 0.05; done; set +m; "
	    "kill -STOP -- -$!; sleep 2.5; kill -CONT -- -$!; while kill -0 $!; do sleep 0.1; done");
	ASSERT_HAS(text, "Left out: stopped in frame");
	ck_assert_str_eq(
	    output_of(SUMMARY "'[.ending, .frameTime.maxMs < 1000, "
	                      "([.phases[] | select(.kind == \"play\") | .seconds] | add > 1.5)]'"),
	    "[\"duration\",true,true]");
}

/* As a Qt widget does. */
SCENARIO(draws_and_swaps_apart) {
	EGLContext scene = fake_context();
	EGLContext window = fake_context();
	for (int frame = 0; frame < 60; frame++) {
		fake_use(scene);
		glDrawArrays(GL_TRIANGLES, 0, 900);
		glFlush();
		fake_use(window);
		fake_frames(1, 1, 90);
		clock_sleep(2 * NS_PER_MS);
	}
}

TEST(a_context_that_never_swaps_shares_the_frames_of_one_that_does) {
	record("draws_and_swaps_apart", 0, "");
	ck_assert_str_eq(output_of(SUMMARY "'[.gpuTime.medianMs, .gpuTime.maxMs < 3]'"), "[1,true]");
}

SCENARIO(two_groups) {
	fake_context();
	for (int frame = 0; frame < 120; frame++) {
		for (int group = 0; group < 2; group++) {
			GLPROF_ZONE(group == 0 ? "shadows" : "scene");
			FAKE_GL(BINDFRAMEBUFFER, glBindFramebuffer)(GL_FRAMEBUFFER, group == 0);
			glDrawArrays(GL_TRIANGLES, 0, group == 0 ? 100 : 50);
			glDrawArrays(GL_TRIANGLES, 0, group == 0 ? 200 : 50);
		}
		fake_swap();
	}
}

TEST_EACH(keeping_only_hitches_keeps_the_ranking_of_passes, 2) {
	record("two_groups", 0, _i ? "GLPROF_DETAIL=pass GLPROF_KEEP=hitches" : "GLPROF_DETAIL=pass");
	ck_assert_str_eq(output_of("glprof summary --json --by group report.jsonl.gz | jq -c "
	                           "'[.items[] | .name, .meanMs]'"),
	                 "[\"shadows\",0.3,\"scene\",0.1]");
}
