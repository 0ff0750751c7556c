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
	fake_context();
	for (int frame = 0; frame < 600; frame++) {
		paced_frame(variant == 0 ? 2000 : 24, variant == 0 ? 1234 : -1);
	}
	EXPECT(fake.waits == 0);
}

TEST(a_hidden_heavy_draw_is_isolated_and_ranked_truly) {
	struct recording run = record("governed", 0, "");
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 600 * 2000);
	size_t found = 0;
	for (size_t i = 10; i < run.count; i++) {
		ck_assert_int_le(run.frames[i]->event_count, 40);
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

TEST(over_a_run_every_call_gets_samples) {
	struct recording run = record("governed", 1, "");
	uint32_t sampled = 0;
	for (size_t i = 10; i < run.count; i++) {
		uint32_t position = 0;
		for (size_t j = 0; j < run.frames[i]->event_count;
		     position += run.frames[i]->events[j++].calls) {
			sampled |= run.frames[i]->events[j].sample_weight > 0 ? 1U << position : 0;
		}
	}
	ck_assert_int_eq(sampled, (1U << 25) - 1);
	ASSERT_HAS(output_of("glprof summary --by program report.jsonl.gz"), "~ estimated");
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
