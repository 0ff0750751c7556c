/* What auto detail finds, and how quickly. */

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

/* Frames take 2 ms and an event 10 µs, so the budget buys about three events a frame. */
static void paced_frame(int draws, int heavy_at) {
	PFNGLUSEPROGRAMPROC use_program = FAKE_GL(USEPROGRAM, glUseProgram);
	glClear(GL_COLOR_BUFFER_BIT);
	for (int i = 0; i < draws; i++) {
		use_program(i == heavy_at ? 3 : 1 + i % 2);
		glDrawArrays(GL_TRIANGLES, 0, i == heavy_at ? 5000 : 1 + 2 * (i % 2));
	}
	clock_sleep(2 * NS_PER_MS);
	fake_swap();
}

SCENARIO(governed) {
	fake.stamp_cost_ns = 5000;
	fake.batch_draws = variant == 2 ? 1000 : 0;
	fake_context();
	for (int frame = 0; frame < 600; frame++) {
		paced_frame(variant == 0 ? 2000 : 24, variant == 0 ? 1234 : -1);
	}
	EXPECT(fake.waits == 0);
}

TEST(a_hidden_heavy_draw_is_isolated_and_ranked_truly) {
	struct recording run = record("governed", 0, "");
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 600 * 2000);
	ck_assert_int_le(run.events, 600 * 20);
	size_t found = 0;
	for (size_t i = 10; i < run.count; i++) {
		for (size_t j = 0; j < run.frames[i]->event_count && found == 0; j++) {
			found = run.frames[i]->events[j].duration_ns == 5 * NS_PER_MS &&
			                run.frames[i]->events[j].calls == 1
			            ? i
			            : 0;
		}
	}
	ck_assert(found > 0 && found < 300);
	output_of("glprof summary --json --by program report.jsonl.gz | jq -e '.items | map({(.name): "
	          ".meanMs}) | add | "
	          "(.\"program 3\" - 5 | fabs) < 0.75 and (.\"program 2\" - 3 | fabs) < 0.75 and "
	          "(.\"program 1\" - 1 | fabs) < 0.75'");
}

TEST_EACH(counts_are_exact_at_every_detail_and_whatever_is_kept, 4) {
	record("governed", 1,
	       (const char *[]){"", "GLPROF_DETAIL=frame", "GLPROF_DETAIL=call",
	                        "GLPROF_KEEP=hitches"}[_i]);
	ck_assert_str_eq(
	    output_of("glprof summary --json --by program --skip 50 report.jsonl.gz | jq -c "
	              "'[.countsExact, (.items | sort_by(.name)[] | select(.name[0:1] == \"p\") "
	              "| .callsPerFrame, .verticesPerFrame)]'"),
	    "[true,12,12,12,36]");
}

/* In variant 1 no event can be shown to be free of idle time. */
static const struct {
	int variant;
	const char *settings;
} ranked_runs[] = {
    {1, ""}, {1, "GLPROF_KEEP=hitches"}, {1, "GLPROF_KEEP=hitches GLPROF_DETAIL=call"},
    {2, ""}, {2, "GLPROF_KEEP=hitches"},
};

TEST_EACH(the_ranking_of_merged_runs_holds_the_truth_whatever_is_kept, LENGTH(ranked_runs)) {
	record("governed", ranked_runs[_i].variant, ranked_runs[_i].settings);
	ASSERT_HAS(output_of("glprof summary --by program report.jsonl.gz"), "The costliest item is ");
	output_of(
	    "glprof summary --json --by program report.jsonl.gz | "
	    "jq -c '{culprit, atMost: .gpuTime.atMost} + (.items[0] | {lowMs, meanMs, highMs})' | "
	    "tee /dev/stderr | jq -e '.culprit == \"program 2\" and .lowMs <= 0.036 and "
	    ".highMs >= 0.036 and (.meanMs - 0.036 | fabs) < 0.002 and "
	    "(.atMost or .highMs - .lowMs < 0.018)'");
}

TEST(a_folder_is_ranked_by_the_samples_of_all_its_runs) {
	for (int run = 0; run < 2; run++) {
		record("governed", 1, "");
		output_of("mkdir -p runs; mv report.jsonl.gz runs/%d.jsonl.gz", run);
	}
	output_of(
	    "for each in runs/* runs; do glprof summary --json --by program $each; done | jq -se "
	    "'map(.sampledRuns) == [1, 1, 2] and (map(.items[0].samples) | .[0] + .[1] == .[2])'");
}

/* The program takes 3 ms over 200 draws, which the driver submits by the 50. The GPU needs 1 ms for
 * them, or in the variant 20. */
SCENARIO(batched) {
	fake.batch_draws = 50;
	fake_context();
	for (int frame = 0; frame < 300; frame++) {
		for (int i = 0; i < 200; i++) {
			glDrawArrays(GL_TRIANGLES, 0, variant == 0 ? 5 : 100);
			for (int64_t start = clock_now(); clock_now() - start < 15 * NS_PER_US;) {
			}
		}
		fake_swap();
	}
	EXPECT(fake.waits == 0);
}

TEST_EACH(the_time_in_which_the_gpu_waits_is_not_gpu_time, 3) {
	struct recording run =
	    record("batched", 0, (const char *[]){"", "GLPROF_DETAIL=frame", "GLPROF_DETAIL=call"}[_i]);
	ck_assert_int_eq(run.count, 300);
	output_of("glprof summary --json report.jsonl.gz | tee /dev/stderr | jq -e '.verdict.bound == "
	          "\"cpu\" and "
	          "(.gpuTime | (.medianMs - 1 | fabs) < 0.2 and (.atMost | not))'");
}

TEST(a_program_that_runs_ahead_has_the_gpus_frame_rate) {
	record("batched", 1, "");
	output_of("glprof summary --json report.jsonl.gz | jq -e '.verdict.bound == \"gpu\" and "
	          "(.frameTime.medianMs - 20 | fabs) < 0.1 and .overheadShare < 0.002'");
}

SCENARIO(scene_changes) {
	fake.stamp_cost_ns = 5000;
	fake_context();
	for (int frame = 0; frame < 60; frame++) {
		paced_frame(frame / 20 == 1 ? 5000 : 5, -1);
	}
}

TEST(auto_detail_follows_the_scene_within_a_few_frames) {
	struct recording run = record("scene_changes", 0, "GLPROF_BUDGET=20");
	ck_assert_int_eq(run.frames[19]->detail, DETAIL_CALL);
	ck_assert_int_lt(run.frames[20]->event_count, 500);
	ck_assert_int_eq(frame_totals(run.frames[20]).calls, 5001);
	ck_assert_int_eq(run.frames[44]->detail, DETAIL_CALL);
}
