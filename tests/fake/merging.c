/* Where runs end, and that a merged event says what its calls would have said. */

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"

#define RANDOM_FRAMES 200

/* Long runs of equal calls take the hot path, and each change has to leave it. */
SCENARIO(random_calls) {
	void (*use_program)(GLuint) = FAKE_GL(USEPROGRAM, glUseProgram);
	void (*call_list)(GLuint) = (void (*)(GLuint))eglGetProcAddress("glCallList");
	void (*begin)(GLenum) = (void (*)(GLenum))eglGetProcAddress("glBegin");
	void (*end)(void) = eglGetProcAddress("glEnd");
	void (*const volatile draws[])(GLenum, GLint, GLsizei) = {
	    glDrawArrays, FAKE_GL(DRAWARRAYSEXT, glDrawArraysEXT)};
	unsigned seed = (unsigned)variant + 1;
	fake_context();
	for (int step = 0; step < 4 * RANDOM_FRAMES; step++) {
		int choice = rand_r(&seed) % 7;
		unsigned number = (unsigned)rand_r(&seed) % 2;
		use_program(variant == 0 ? 0 : 1 + (rand_r(&seed) % 8 == 0));
		for (int repeats = 1 + rand_r(&seed) % 4; repeats > 0; repeats--) {
			if (choice < 2) {
				draws[number](GL_TRIANGLES, 0, 3);
			} else if (choice == 2) {
				glDrawArrays(GL_POINTS, 0, 1);
			} else if (choice < 5) {
				call_list(1 + number);
			} else if (choice == 5) {
				begin(GL_POINTS);
				call_list(1);
				end();
			} else {
				glClear(GL_COLOR_BUFFER_BIT);
			}
		}
		if (step % 4 == 3) {
			fake_swap();
		}
	}
}

static void assert_merges(const struct event *merged, const struct event *calls,
                          enum timing timing) {
	struct event sum = calls[0];
	for (uint32_t i = 1; i < merged->calls; i++) {
		ck_assert_int_eq(calls[i].category, merged->category);
		event_absorb(&sum, &calls[i]);
	}
	if (timing == TIMING_ASYNC) {
		ck_assert_int_eq(merged->duration_ns, sum.duration_ns);
	}
	ck_assert_int_eq(merged->mixed & ~(1U << KEY_LABEL), sum.mixed);
	for (int key = 0; key < KEY_COUNT; key++) {
		ck_assert_pstr_eq(merged->keys[key], sum.keys[key]);
	}
}

TEST_EACH(a_merged_event_has_the_count_time_and_shared_keys_of_its_calls, 4) {
	struct recording single = record("random_calls", _i % 2, "GLPROF_DETAIL=call");
	struct recording merged =
	    record("random_calls", _i % 2,
	           _i < 2 ? "GLPROF_DETAIL=frame" : "GLPROF_DETAIL=frame GLPROF_TIMING=sync");
	ck_assert_int_eq(merged.count, RANDOM_FRAMES);
	ck_assert_int_lt(merged.events, single.events / 4);
	for (size_t i = 0; i < merged.count; i++) {
		const struct frame *frame = merged.frames[i];
		ck_assert_int_eq(frame_totals(frame).calls, single.frames[i]->event_count);
		const struct event *calls = single.frames[i]->events;
		for (size_t j = 0; j < frame->event_count; calls += frame->events[j++].calls) {
			assert_merges(&frame->events[j], calls, frame->timing);
		}
	}
}

SCENARIO(passes) {
	fake_context();
	for (int frame = 0; frame < 10; frame++) {
		for (unsigned i = 0; i < 12; i++) {
			FAKE_GL(BINDFRAMEBUFFER, glBindFramebuffer)(GL_FRAMEBUFFER, i < 3);
			if (i == 6) {
				FAKE_GL(PUSHDEBUGGROUP, glPushDebugGroup)
				(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "late");
			} else if (i == 9) {
				glFlush();
			}
			glDrawArrays(GL_TRIANGLES, 0, 1);
		}
		FAKE_GL(POPDEBUGGROUP, glPopDebugGroup)();
		glDispatchCompute(5, 1, 1);
		glDispatchCompute(5, 1, 1);
		fake_swap();
	}
}

TEST_EACH(runs_end_where_their_detail_says, 3) {
	static const struct {
		const char *setting, *calls;
	} cases[] = {{"GLPROF_DETAIL=call", "11111111111111"},
	             {"GLPROF_DETAIL=pass", "33332"},
	             {"GLPROF_DETAIL=frame", "932"}};
	const struct frame *frame = record("passes", 0, cases[_i].setting).frames[5];
	char calls[32] = "";
	for (size_t i = 0; i < frame->event_count; i++) {
		calls[i] = (char)('0' + frame->events[i].calls);
	}
	ck_assert_str_eq(calls, cases[_i].calls);
	ck_assert_int_eq(frame->detail, _i);
	ck_assert_int_eq(frame_totals(frame).category_ns[CATEGORY_RENDER], 12000);
	ck_assert_int_eq(frame_totals(frame).category_ns[CATEGORY_COMPUTE], 10000);
	ck_assert_pstr_eq(frame->events[0].keys[KEY_TARGET], _i < 2 ? "fbo 1" : NULL);
	ck_assert_str_eq(frame->events[frame->event_count - (_i == 0 ? 3 : 2)].keys[KEY_GROUP], "late");
}

SCENARIO(two_runs_a_frame) {
	fake_context();
	fake_frames(5, 10, 1);
	unsigned before = fake.stamps;
	fake_frames(100, 10, 1);
	EXPECT(fake.stamps - before < 4 * 100);
}

TEST(runs_that_adjoin_share_a_stamp) {
	const struct frame *frame = record("two_runs_a_frame", 0, "GLPROF_DETAIL=frame").frames[50];
	ck_assert_int_eq(frame->events[0].duration_ns, FAKE_CLEAR_NS);
	ck_assert_int_eq(frame->events[1].duration_ns, 10 * NS_PER_US);
}

/* A swap that waits for the frame, one that is slow but does not, and one that returns at once. */
SCENARIO(sync_frames) {
	bool swap_waits = variant == 0;
	fake.delay_frames = variant == 1 ? 3 : 0;
	fake.swap_ns = variant == 2 ? 0 : 100 * NS_PER_US;
	fake_context();
	fake_frames(5, 10, 1);
	unsigned before = fake.waits;
	fake_frames(100, 10, 1);
	unsigned waits = fake.waits - before;
	EXPECT(swap_waits ? waits >= 100 && waits < 150 : waits < 50);
}

TEST_EACH(sync_timing_waits_between_runs_only_if_no_earlier_frame_is_under_way, 3) {
	struct recording run = record("sync_frames", _i, "GLPROF_DETAIL=frame GLPROF_TIMING=sync");
	ck_assert_int_eq(run.count, 105);
	ck_assert_int_eq(run.untimed, 0);
}

static const struct {
	const char *renderer;
	int side;
	bool ends_on_window, takes_stamps;
} targets[] = {
    {"llvmpipe", 2048, true, false},
    {"llvmpipe", 2048, false, true},
    {"llvmpipe", 2000, true, true},
    {"a GPU", 2048, true, true},
};

SCENARIO(large_target) {
	int side = targets[variant].side;
	fake.renderer = targets[variant].renderer;
	fake_context();
	PFNGLBINDFRAMEBUFFERPROC bind = FAKE_GL(BINDFRAMEBUFFER, glBindFramebuffer);
	bind(GL_FRAMEBUFFER, 1);
	FAKE_GL(BINDRENDERBUFFER, glBindRenderbuffer)(GL_RENDERBUFFER, 1);
	FAKE_GL(RENDERBUFFERSTORAGE, glRenderbufferStorage)(GL_RENDERBUFFER, GL_RGBA8, side, side);
	FAKE_GL(FRAMEBUFFERRENDERBUFFER, glFramebufferRenderbuffer)
	(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 1);
	for (int frame = 0; frame < 20; frame++) {
		bind(GL_FRAMEBUFFER, 1);
		for (int i = 0; i < 50; i++) {
			glDrawArrays(GL_TRIANGLES, 0, 1);
		}
		bind(GL_FRAMEBUFFER, targets[variant].ends_on_window ? 0 : 1);
		fake_frames(1, 1, 1);
	}
	EXPECT(targets[variant].takes_stamps ? fake.stamps >= 20 * 52 : fake.stamps < 20 * 15);
}

TEST_EACH(a_software_renderer_is_spared_stamps_on_a_large_target, LENGTH(targets)) {
	struct recording run = record("large_target", _i, "GLPROF_DETAIL=call GLPROF_TIMING=sync");
	ck_assert_int_eq(run.count, 20);
	ck_assert_int_eq(run.untimed, 0);
}

/* Known items take turns without the recorder, which must still see what changes between them. */
SCENARIO(turns) {
	void (*use_program)(GLuint) = FAKE_GL(USEPROGRAM, glUseProgram);
	void (*viewport)(GLint, GLint, GLsizei, GLsizei) =
	    (void (*)(GLint, GLint, GLsizei, GLsizei))eglGetProcAddress("glViewport");
	unsigned seed = 1;
	fake_context();
	for (int frame = 0; frame < 100; frame++) {
		for (int draw = 0; draw < 40; draw++) {
			if (draw % 20 == 0) {
				viewport(0, 0, 10 + draw, 10);
			}
			use_program(1 + (unsigned)rand_r(&seed) % 5);
			glDrawArrays(GL_TRIANGLES, 0, 1 + rand_r(&seed) % 9);
		}
		fake_swap();
	}
}

TEST_EACH(items_that_take_turns_are_counted_as_if_each_call_were_timed, 4) {
	const char *counts[2];
	for (int merged = 0; merged < 2; merged++) {
		record(_i % 2 ? "turns" : "random_calls", 0,
		       !merged  ? "GLPROF_DETAIL=call"
		       : _i < 2 ? "GLPROF_DETAIL=auto"
		                : "GLPROF_DETAIL=auto GLPROF_TIMING=sync");
		counts[merged] =
		    output_of("glprof summary --json --by target,program --frames all --top 99 "
		              "report.jsonl.gz | jq -c "
		              "'[.items[] | select(.callsPerFrame > 0) | [.name, .callsPerFrame, "
		              "(.verticesPerFrame // 0)]] | sort'");
		counts[merged] = strdup(counts[merged]);
	}
	ASSERT_HAS(counts[0], _i % 2 ? "window 30x10 / program 5" : "fixed list 2");
	ck_assert_str_eq(counts[1], counts[0]);
	free((void *)counts[0]);
	free((void *)counts[1]);
}
