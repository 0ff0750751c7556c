/* Drivers whose timestamps are not what the specification suggests. */

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"
#include "util/clock.h"

#define FRAMES 40

static const struct {
	const char *renderer, *vendor;
	enum fake_tiler tiler;
	bool poll_blocks;
} tilers[] = {
    {"FD740", "freedreno", TILER_LAST_TILE, false},
    {"Apple M1 (G13G B0)", "Mesa", TILER_END_OF_PASS, true},
    {"Mali-G610 (Panfrost)", "Mesa", TILER_SPLITS, true},
    {"V3D 7.1.7.0", "Broadcom", TILER_SPLITS, false},
};

/* Two passes, of 1.02 and 3.02 ms. The very first takes half a second, so that the GPU stays behind
 * and never idles, even if this process has to wait for a core. */
SCENARIO(tiled) {
	fake.renderer = tilers[variant].renderer;
	fake.vendor = tilers[variant].vendor;
	fake.tiler = tilers[variant].tiler;
	fake.poll_blocks = tilers[variant].poll_blocks;
	fake.batch_draws = 100000;
	fake.delay_frames = 6;
	fake_context();
	for (int pass = 0; pass < 2 * FRAMES; pass++) {
		FAKE_GL(BINDFRAMEBUFFER, glBindFramebuffer)(GL_FRAMEBUFFER, 1 + pass % 2);
		for (int i = 0; i < 10; i++) {
			if (i % 5 == 0) {
				glClear(GL_DEPTH_BUFFER_BIT);
			}
			FAKE_GL(PUSHDEBUGGROUP, glPushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "part");
			FAKE_GL(USEPROGRAM, glUseProgram)(1 + i / 2 % 2);
			glDrawArrays(GL_TRIANGLES, 0, pass == 0 ? 50000 : pass % 2 ? 300 : 100);
			FAKE_GL(POPDEBUGGROUP, glPopDebugGroup)();
		}
		if (pass % 2) {
			fake_swap();
		}
	}
	EXPECT(fake.passes == 2 * FRAMES && fake.waits == 0);
}

TEST_EACH(a_tiler_is_timed_by_whole_passes_and_never_waited_for, 2 * LENGTH(tilers)) {
	struct recording run = record("tiled", _i / 2, _i % 2 ? "GLPROF_DETAIL=call" : "");
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 20 * FRAMES);
	ck_assert_int_eq(run.calls[CATEGORY_OTHER], 4 * FRAMES);
	ck_assert_int_eq(run.untimed, 0);
	for (size_t i = 2; i < run.count; i++) {
		ck_assert_int_eq(frame_totals(run.frames[i]).category_ns[CATEGORY_RENDER], 4040000);
	}
	const char *text = output_of("glprof summary --by program report.jsonl.gz");
	ASSERT_HAS(text, "only whole passes were timed");
	ASSERT_LACKS(text, "The costliest item");
	ASSERT_HAS(text, "The costliest pass is fbo 2");
	ck_assert_str_eq(
	    output_of("glprof summary --json --by target --skip 10 report.jsonl.gz | jq -c "
	              "'[.culprit, .items[].meanMs]'"),
	    "[\"fbo 2\",3.02,1.02]");
	ck_assert_str_eq(output_of("glprof summary --json --by program report.jsonl.gz | jq -c "
	                           "'[.items | sort_by(.name)[] | select(.name[0:1] == \"p\") | "
	                           ".callsPerFrame]'"),
	                 "[12,8]");
}

SCENARIO(blocking_polls_and_no_fences) {
	fake.renderer = "Mali-T860 (Panfrost)";
	fake.version = "OpenGL ES 2.0 Fake";
	fake.extensions = "GL_EXT_disjoint_timer_query";
	fake_context();
	fake_frames(10, 1, 1);
	EXPECT(fake.polls == 0);
}

TEST(a_poll_that_would_block_is_never_made) {
	struct recording run = record("blocking_polls_and_no_fences", 0, "");
	ck_assert_int_eq(run.untimed, 10);
	ASSERT_HAS(run.outcome.err, "reading a timestamp would wait for the GPU");
}

static const char *const separate_engines[] = {
    "Mesa Intel(R) UHD Graphics 620 (KBL GT2)",
    "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 17.0.6, DRM 3.57, 6.8.0)",
    "Fake GPU",
};

/* From variant 3 on, nothing is dispatched. */
SCENARIO(computes) {
	fake.renderer = separate_engines[variant % 3];
	fake.compute_apart = variant % 3 == 0;
	fake.late_barriers = variant % 3 == 1;
	fake_context();
	for (int i = 0; i < FRAMES; i++) {
		if (variant < 3) {
			glDispatchCompute(500, 1, 1);
			FAKE_GL(MEMORYBARRIER, glMemoryBarrier)(GL_ALL_BARRIER_BITS);
		}
		fake_frames(1, 1, 100);
	}
}

TEST_EACH(a_figure_that_cannot_be_right_is_named_in_report_summary_and_diff, 5) {
	static const char *const expected[] = {"computeUntimed", "lateBarriers", "", "", ""};
	struct recording run = record("computes", _i, "");
	struct frame_totals totals = frame_totals(run.frames[FRAMES - 1]);
	ck_assert_int_eq(totals.category_ns[CATEGORY_COMPUTE], _i == 1 || _i == 2 ? 500000 : 0);
	ck_assert_int_eq(totals.category_ns[CATEGORY_BARRIER], _i == 0 || _i == 2 ? FAKE_CLEAR_NS : 0);
	ck_assert_str_eq(output_of("zcat report.jsonl.gz | jq -r '.caveats // \"\"' | uniq"),
	                 expected[_i]);
	ck_assert_str_eq(output_of("glprof summary --json report.jsonl.gz | jq -j '.caveats[].name'"),
	                 expected[_i]);
	const char *text = output_of("glprof summary --full --by call report.jsonl.gz; glprof diff "
	                             "report.jsonl.gz{,} | tr '\\n' ' '");
	ck_assert_int_eq(occurrences(text, "do not bracket compute"), _i == 0 ? 2 : 0);
	ck_assert_int_eq(occurrences(text, "compute, not timed"), _i == 0);
	ck_assert_int_eq(occurrences(text, "The costliest call"), _i != 0);
}

SCENARIO(unreadable_clock) {
	fake.renderer = (const char *[]){"D3D12 (NVIDIA GeForce RTX 3080)",
	                                 "zink Vulkan 1.3(AMD Radeon RX 6800 (MESA_RADV))",
	                                 "virgl (NVIDIA GeForce RTX 3080)"}[variant];
	fake.clock_waits = variant < 2;
	fake.clock_error_ns = variant == 2 ? -NS_PER_S : 0;
	fake.drift = 0.00005;
	fake_context();
	for (int i = 0; i < FRAMES; i++) {
		fake_frames(1, 1, 100);
		clock_sleep(10 * NS_PER_MS);
	}
	EXPECT(fake.waits == 0);
}

TEST_EACH(a_clock_that_waits_or_is_another_is_not_read, 3) {
	struct recording run = record("unreadable_clock", _i, "");
	ck_assert_int_eq(run.untimed, 0);
	/* The wrong clock would put events a second late. A busy machine shifts them far less. */
	for (size_t i = 0; i < run.count; i++) {
		const struct frame *frame = run.frames[i];
		ck_assert_int_le(frame->events[0].start_ns,
		                 frame->start_ns + frame->frame_ns + NS_PER_S / 4);
	}
}
