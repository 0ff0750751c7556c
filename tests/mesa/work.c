/* What is counted, not timed. */

#include "tests/mesa/mesa.h"

#define COUNTS \
	"glprof summary --json --by %s report.jsonl.gz | jq -c '[.items[] | .%s // 0 | select(. > " \
	"0)] | sort'"

static void draw_rows(int rows) {
	glScissor(0, 0, 100, rows);
	glRectf(-1, -1, 1, 1);
}

/* Two materials. In between, the program asks how much of a third draw is visible. */
SCENARIO(fills) {
	GLuint query, texture;
	open_gl(200);
	glGenQueries(1, &query);
	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glEnable(GL_SCISSOR_TEST);
	for (int frame = 0; frame < 20; frame++) {
		GLint current, passed;
		glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, (char[64]){0});
		glClear(GL_COLOR_BUFFER_BIT);
		draw_rows(100 + variant);
		glGetQueryiv(GL_SAMPLES_PASSED, GL_CURRENT_QUERY, &current);
		glBeginQuery(frame % 2 ? GL_SAMPLES_PASSED : GL_ANY_SAMPLES_PASSED, frame % 2 ? query : 77);
		draw_rows(3);
		glEndQuery(frame % 2 ? GL_SAMPLES_PASSED : GL_ANY_SAMPLES_PASSED);
		glEnable(GL_TEXTURE_2D);
		draw_rows(2);
		draw_rows(5);
		glDisable(GL_TEXTURE_2D);
		glGetQueryObjectiv(frame % 2 ? query : 77, GL_QUERY_RESULT, &passed);
		EXPECT(current == 0 && passed == (frame % 2 ? 300 : 1));
		swap();
	}
	EXPECT(debug_errors == 0);
}

TEST_EACH(fragments_are_exact_at_every_detail_and_the_programs_queries_are_its_own, 3) {
	static const char *const settings[] = {"GLPROF_FRAGMENTS=on",
	                                       "GLPROF_FRAGMENTS=on GLPROF_DETAIL=call",
	                                       "GLPROF_FRAGMENTS=on GLPROF_DETAIL=frame"};
	ck_assert_int_eq(record("fills", 0, settings[_i]).frames[5]->uploaded_bytes, 64);
	ck_assert_str_eq(output_of(COUNTS, "program", "fragmentsPerFrame"), "[200,500,10000]");
	ck_assert_str_eq(output_of(COUNTS, "program --skip 7", "fragmentsPerFrame"), "[200,500,10000]");
	ASSERT_HAS(output_of("glprof summary report.jsonl.gz"),
	           "own occlusion queries are not counted");
}

TEST(the_work_gate_sees_one_percent_and_refuses_runs_that_disagree) {
	for (int i = 0; i < 6; i++) {
		record("fills", i >= 4, "GLPROF_FRAGMENTS=on");
		output_of("mkdir -p %d && mv report.jsonl.gz %d/%d.gz", i / 2, i / 2, i);
	}
	ASSERT_HAS(output_of("glprof diff --gate work --threshold 0.5 0 1"), ": no change\n");
	struct outcome outcome = shell("glprof diff --gate work --threshold 0.5 0 2");
	ck_assert_int_eq(outcome.status, 1);
	ASSERT_HAS(outcome.out, "(fragments +0.93%): regression\n");
	outcome = shell("cp 2/4.gz 1; glprof diff --gate work --threshold 0.5 0 1");
	ck_assert_int_eq(outcome.status, 2);
	ASSERT_HAS(outcome.err, "differ by 0.93% in fragments");
	record("fills", 0, "");
	ASSERT_HAS(shell("glprof diff --gate work 0 report.jsonl.gz").err,
	           "only one side has counted fragments");
}

SCENARIO(dispatches) {
	struct load load;
	open_gl(16);
	EXPECT(load_init_compute(&load));
	load_use(&load, 1);
	for (int frame = 0; frame < 10; frame++) {
		for (int i = 0; i < 4; i++) {
			glDispatchCompute(2, 3, 1);
		}
		swap();
	}
}

TEST(work_groups_are_counted_in_merged_calls_too) {
	record("dispatches", 0, "GLPROF_DETAIL=frame");
	ck_assert_str_eq(output_of(COUNTS, "call", "workGroupsPerFrame"), "[24]");
	ck_assert_str_eq(
	    output_of("glprof summary --json report.jsonl.gz | jq '.items[0].fragmentsPerFrame'"),
	    "null");
}

static void upload_to_new_texture(const void *pixels) {
	GLuint texture;
	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

/* Three tiles of an atlas, the outer two alike. Then pointers that GL does not follow. */
SCENARIO(uploads) {
	static uint32_t atlas[8][24] = {[3][11] = 1};
	GLuint buffer;
	open_gl(16);
	glPixelStorei(GL_UNPACK_ROW_LENGTH, 24);
	for (int tile = 0; tile < 3; tile++) {
		glPixelStorei(GL_UNPACK_SKIP_PIXELS, 8 * tile);
		upload_to_new_texture(atlas);
	}
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
	glBufferData(GL_PIXEL_UNPACK_BUFFER, 4096, NULL, GL_STATIC_DRAW);
	glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
	glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
	glPopClientAttrib();
	upload_to_new_texture((const void *)1024);
	glClear(GL_COLOR_BUFFER_BIT);
	swap();
	EXPECT(debug_errors == 0);
}

TEST(a_textures_content_is_what_gl_reads_and_no_pointer_is_trusted) {
	const struct frame *frame = record("uploads", 0, "").frames[0];
	ck_assert_int_eq(frame->texture_count, 3);
	ck_assert_uint_eq(frame->textures[0].content, frame->textures[2].content);
	ck_assert_uint_ne(frame->textures[0].content, frame->textures[1].content);
}
