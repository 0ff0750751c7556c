/* Events say which program, pass and place in the code they are. */

#include "tests/mesa/mesa.h"
#include "tests/support/sample.h"
#include "util/clock.h"

/* Each run makes its programs in another order. */
TEST(the_heavy_shader_tops_the_list_under_one_hash) {
	const char *tops =
	    output_of("for run in 1 2 3 4; do LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.gz "
	              "GLPROF_SHADERS=src GLPROF_DETAIL=call "
	              "\"$BUILD/bench/scene\" shaders 24 30 > /dev/null; "
	              "glprof summary --json --by program --skip 2 r.gz | jq -r '.items[0] | "
	              ".name + \" \" + .label'; done | sort -u");
	ck_assert_msg(strlen(tops) == 18 && strcmp(tops + 12, " heavy") == 0, "%s", tops);
	ASSERT_HAS(output_of("cat src/%.12s.frag", tops), "0.0021");
}

static __attribute__((noinline)) void draw_from_here(void) {
	glDrawArraysInstanced(GL_TRIANGLES, 0, 6, 4);
	__asm__ volatile(""); /* no tail call */
}

static void draw_fixed(void) {
	glBindTexture(GL_TEXTURE_2D, 9);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 16, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	glRectf(0, 0, 1, 1);
	glBindTexture(GL_TEXTURE_2D, 0);
	glNewList(4, GL_COMPILE);
	glBindTexture(GL_TEXTURE_2D, 77);
	glEndList();
	glCallList(4);
}

static void draw_assembly_and_pipeline(void) {
	const char *text = "!!ARBfp1.0\nMOV result.color, 1;\nEND";
	glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(text),
	                   text);
	glEnable(GL_FRAGMENT_PROGRAM_ARB);
	glRectf(0, 0, 1, 1);
	glDisable(GL_FRAGMENT_PROGRAM_ARB);
	GLuint pipeline;
	glGenProgramPipelines(1, &pipeline);
	glBindProgramPipeline(pipeline);
	glUseProgramStages(
	    pipeline, GL_VERTEX_SHADER_BIT,
	    glCreateShaderProgramv(GL_VERTEX_SHADER, 1,
	                           &(const char *){"void main() { gl_Position = gl_Vertex; }"}));
	glUseProgramStages(
	    pipeline, GL_FRAGMENT_SHADER_BIT,
	    glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1,
	                           &(const char *){"void main() { gl_FragColor = vec4(1); }"}));
	glRectf(0, 0, 1, 1);
}

SCENARIO(identities) {
	open_gl(32);
	/* Takes up names, so that each variant has other ones. */
	for (int i = 0; i < variant; i++) {
		glCreateProgram();
	}
	draw_fixed();
	draw_assembly_and_pipeline();
	struct load load;
	GLuint framebuffer;
	EXPECT(load_init_draw(&load, 0));
	glObjectLabel(GL_PROGRAM, load.program, -1, HOSTILE);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 9, 0);
	glObjectLabel(GL_FRAMEBUFFER, framebuffer, 6, "shadow and more");
	glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 5, "outer and more");
	((PFNGLPUSHGROUPMARKEREXTPROC)eglGetProcAddress("glPushGroupMarkerEXT"))(0, "inner");
	load_use(&load, 1);
	draw_from_here();
	glPopDebugGroup();
	draw_from_here();
	swap();
}

TEST(events_carry_their_identity) {
	const struct event *events = record("identities", 0, "GLPROF_DETAIL=call").frames[0]->events;
	ASSERT_HAS(events[0].keys[KEY_PROGRAM], "fixed texture 9 16x8 at test_mesa+0x");
	ck_assert_str_eq(events[0].keys[KEY_TARGET], "window 32x32");
	ASSERT_HAS(events[1].keys[KEY_PROGRAM], "fixed list 4 at ");
	ck_assert_int_eq(strspn(events[2].keys[KEY_PROGRAM], "0123456789abcdef"), 12);
	ck_assert_int_eq(strspn(events[3].keys[KEY_PROGRAM], "0123456789abcdef+"), 25);
	ck_assert_str_eq(events[4].keys[KEY_TARGET], "fbo 1 shadow 16x8");
	ck_assert_str_eq(events[4].keys[KEY_GROUP], "outer/inner");
	ck_assert_str_eq(events[5].keys[KEY_GROUP], "inner");
	ASSERT_HAS(events[4].keys[KEY_LABEL], "=\"a\",\n\x1b[31m\xef\xbf\xbd</script>");
	ck_assert(events[4].flags == (FLAG_DRAW | FLAG_PASS_BOUNDARY) && events[5].flags == FLAG_DRAW);
	ck_assert(events[4].work.vertices == 6 && events[4].work.instances == 4);
	ASSERT_HAS(output_of("glprof summary --by site report.jsonl.gz"),
	           "in draw_from_here (identity.c:");
	output_of("zcat report.jsonl.gz | python3 -c 'import json, sys; "
	          "json.loads(sys.stdin.buffer.read().decode())'");

	const struct event *again = record("identities", 3, "GLPROF_DETAIL=call").frames[0]->events;
	for (int i = 0; i < 6; i++) {
		ck_assert_str_eq(again[i].keys[KEY_PROGRAM], events[i].keys[KEY_PROGRAM]);
		ck_assert_str_eq(again[i].keys[KEY_SITE], events[i].keys[KEY_SITE]);
	}
}

static void wait_for_sample(void) {
	for (int i = 0; i < 12; i++) {
		clock_sleep(60 * NS_PER_MS);
		swap();
	}
}

SCENARIO(memory) {
	open_gl(32);
	glBindBuffer(GL_ARRAY_BUFFER, 1);
	glBufferData(GL_ARRAY_BUFFER, 500, NULL, GL_STATIC_DRAW);
	glBufferData(GL_ARRAY_BUFFER, 1000, NULL, GL_STATIC_DRAW);
	glBindTexture(GL_TEXTURE_CUBE_MAP, 1);
	glTexStorage2D(GL_TEXTURE_CUBE_MAP, 2, GL_RGBA16F, 16, 16);
	glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGBA8, 1024, 1024, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	glBindRenderbufferEXT(GL_RENDERBUFFER, 1);
	glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_DEPTH_COMPONENT16, 10, 10);
	wait_for_sample();
	glDeleteTextures(1, (GLuint[]){1});
	wait_for_sample();
}

TEST(allocations_add_up_to_the_memory_estimate) {
	record("memory", 0, "GLPROF_LATENCY=0");
	ck_assert_str_eq(
	    output_of(
	        "zcat report.jsonl.gz | jq -c '.allocations // empty | map([.kind, .count, .bytes])'"),
	    "[[\"buffer\",2,1500],[\"texture\",1,15360],[\"renderbuffer\",1,800]]");
	ck_assert_str_eq(output_of("zcat report.jsonl.gz | jq '.memory // empty | "
	                           "select(.residentBytes > 1e6) | .gpuBytes' | uniq"),
	                 "17160\n1800");
}

SCENARIO(respecified) {
	static const GLfloat corners[] = {0, 0, 1, 0, 0, 1};
	open_gl(16);
	glBindTexture(GL_TEXTURE_2D, 1);
	glVertexPointer(2, GL_FLOAT, 0, corners);
	glEnableClientState(GL_VERTEX_ARRAY);
	for (volatile int i = 0; i < 100; i++) {
		int size = 8 << i % 2;
		glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
		glDrawArrays(GL_TRIANGLES, 0, 3);
	}
	swap();
}

TEST(a_texture_that_changes_size_within_a_run_is_counted_under_each_name) {
	record("respecified", 0, "GLPROF_DETAIL=frame");
	ck_assert_str_eq(output_of("glprof summary --json --by program report.jsonl.gz | jq -c "
	                           "'[.items[].callsPerFrame] | sort'"),
	                 "[0,50,50]");
}

/* As text overlays do; and then a new level begins. */
SCENARIO(makes_textures_for_hours) {
	open_gl(4);
	for (GLuint texture = 1; texture <= 120000; texture++) {
		glBindTexture(GL_TEXTURE_2D, texture);
		glRectf(0, 0, 0, 0);
		glDeleteTextures(1, &texture);
		if (texture % 200 == 0) {
			swap();
		}
	}
	GLuint program =
	    load_program(GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(1); }", 0, NULL);
	glObjectLabel(GL_PROGRAM, program, -1, "water");
	glUseProgram(program);
	glRectf(0, 0, 1, 1);
	swap();
}

TEST(names_of_a_moment_leave_room_for_later_ones) {
	record("makes_textures_for_hours", 0, "");
	const char *text =
	    output_of("glprof summary --frames all --by program --top 0 report.jsonl.gz");
	ASSERT_HAS(text, "(short-lived)");
	ASSERT_HAS(text, "\"water\"");
	ASSERT_LACKS(text, "too many names");
}
