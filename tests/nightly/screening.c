/* Runs that are odd, unlike one another, or made on a busy machine. */

#include <sys/stat.h>

#include "tests/support/sample.h"
#include "tests/support/test.h"

#define VERDICT "glprof diff --format json base new | jq -r .verdict"

static struct {
	double slowness, waiting, others;
	const char *source;
	bool timedemo;
	uint32_t late_calls;
} next;

/* The timedemo's calls vary from frame to frame, and it gets lighter after frame 700. */
static void apply(struct frame *frame) {
	double factor = next.slowness * (next.timedemo && frame->number >= 700 ? 0.3 : 1);
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].duration_ns = (int64_t)((double)frame->events[i].duration_ns * factor);
	}
	frame->events[1].calls += next.timedemo ? (uint32_t)(frame->number * frame->number % 7) : 0;
	frame->events[2].calls += frame->number > 100 ? next.late_calls : 0;
	frame->frame_ns = (int64_t)((double)frame->frame_ns * factor);
	sample_move(frame, (int64_t)((double)frame->start_ns * next.slowness));
	frame->source = next.source != NULL ? next.source : frame->source;
	frame->timing = TIMING_SYNC;
	frame->contention = (struct contention){NS_PER_S, (int64_t)(next.waiting * 1e9), 0,
	                                        (int64_t)(next.others * 1e9), NS_PER_MS};
}

static void write_run(const char *folder, double slowness, int frames) {
	static int number;
	char path[64];
	mkdir(folder, 0777);
	snprintf(path, sizeof(path), "%s/%02d.jsonl.gz", folder, number++);
	next.slowness = slowness;
	sample_write(path, frames, apply);
}

static void write_steady(const char *folder, double slowness, int runs) {
	for (int i = 0; i < runs; i++) {
		write_run(folder, slowness * (1 + 0.005 * (i % 3)), 100);
	}
}

static const struct {
	double slowness[5];
	int last_frames;
	const char *verdict;
} odd_sides[] = {
    {{2, 2.3, 3.1, 4.2, 4.9}, 100, "regression"},     {{2, 2.1}, 100, "regression"},
    {{2, 2, 2.1, 2.1, 0.1}, 3, "regression"},         {{1, 1.01, 1, 1.01, 3}, 100, "no change"},
    {{1.2, 1.21, 1.2, 1.21, 0.5}, 100, "regression"}, {{1, 1.01, 1, 1.01, 1}, 3, "broken"},
};

TEST_EACH(spread_and_one_odd_run_do_not_hide_the_answer, LENGTH(odd_sides)) {
	write_steady("base", 1, 5);
	for (int i = 0; i < 5 && odd_sides[_i].slowness[i] > 0; i++) {
		write_run("new", odd_sides[_i].slowness[i], i == 4 ? odd_sides[_i].last_frames : 100);
	}
	ck_assert_str_eq(output_of(VERDICT " || true"), odd_sides[_i].verdict);
	ck_assert_str_eq(
	    output_of(
	        "glprof diff --format json base new | jq '[.metrics[].low // 0] | min > -1' || true"),
	    "true");
}

TEST(too_noisy_says_how_many_runs_would_settle_it_and_they_do) {
	for (int i = 0; i < 8; i++) {
		write_run(i < 4 ? "base" : "new", i % 2 ? 1.04 : 0.96, 100);
	}
	ASSERT_HAS(output_of("glprof diff base new"), " runs a side would settle it.");
	long needed =
	    strtol(output_of("glprof diff --format json base new | jq .runsNeeded"), NULL, 10);
	ck_assert(needed > 4 && needed < 40);
	for (long i = 8; i < 2 * needed; i++) {
		write_run(i % 2 ? "base" : "new", i / 2 % 2 ? 1.04 : 0.96, 100);
	}
	ck_assert_str_eq(output_of(VERDICT), "no change");
}

TEST_EACH(a_busy_machine_is_no_regression_but_hides_no_large_one, 2) {
	write_steady("base", 1, 5);
	next.waiting = next.others = 0.5;
	write_steady("new", _i ? 3 : 1.5, 5);
	const char *text = shell("glprof diff base new").out;
	ASSERT_HAS(text, _i ? "%): regression\n" : "%): too noisy to tell\n");
	ASSERT_HAS(text, "the machine was 50% slower or busier for the new runs");
}

TEST(waiting_behind_its_own_threads_does_not_excuse_a_program) {
	write_steady("base", 1, 5);
	next.waiting = 2;
	write_steady("new", 1.5, 5);
	ASSERT_HAS(shell("glprof diff base new").out, "%): regression\n");
}

TEST(the_work_gate_looks_at_the_last_frames_too) {
	write_run("base", 1, 149);
	next.late_calls = 10;
	write_run("new", 1, 149);
	ASSERT_HAS(shell("glprof diff --gate work base new").out, "%): regression\n");
}

static void assert_refused(const char *reason) {
	struct outcome outcome = shell("glprof diff base new");
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, reason);
	output_of("rm -r new");
}

TEST(unlike_runs_are_never_pooled) {
	sample_run = "{\"format\":1,\"batch\":\"monday\",\"tags\":{\"title\":\"docks\"}}";
	write_steady("base", 1, 3);
	write_steady("new", 1, 3);
	sample_run = "{\"format\":1,\"batch\":\"tuesday\",\"tags\":{\"title\":\"docks\"}}";
	write_steady("new", 2, 3);
	assert_refused("two batches of runs");
	sample_run = "{\"format\":1,\"tags\":{\"title\":\"caves\"}}";
	write_steady("new", 1, 3);
	assert_refused("the title tag differs");
	sample_run = SAMPLE_RUN;
	write_steady("new", 1, 3);
	next.source = "editor";
	write_steady("new", 1, 3);
	assert_refused("the program differs");
}

TEST(a_timedemo_is_compared_over_the_frames_that_all_runs_have) {
	next.timedemo = true;
	for (int i = 0; i < 3; i++) {
		write_run("base", 1 + 0.005 * i, 700);
		write_run("new", 1 + 0.005 * i, 1500);
	}
	const char *text = output_of("glprof diff base new");
	ASSERT_HAS(text, "(GPU total +0.0%): no change\n");
	ASSERT_HAS(text, "Frames: base 0-699; new 0-699.");
}
