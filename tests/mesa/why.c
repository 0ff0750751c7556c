/* glprof why, on scenes that check what it leaves behind. They run until it ends them. */

#include "tests/mesa/why.h"

static GLuint program_with(const char *declarations, const char *colour) {
	char fragment[512];
	snprintf(fragment, sizeof(fragment),
	         "#version 100\nprecision mediump float; // </script>\n%s\nuniform float fade;\nvoid "
	         "main() { gl_FragColor = fade + %s; }",
	         declarations, colour);
	return load_program(
	    GL_VERTEX_SHADER,
	    "#version 100\nattribute vec4 position; void main() { gl_Position = position; }",
	    GL_FRAGMENT_SHADER, fragment);
}

static void bind_green_texture(void) {
	GLuint texture;
	glGenTextures(1, &texture);
	glActiveTexture(GL_TEXTURE3);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
	             (GLubyte[]){0, 200, 0, 255});
	glActiveTexture(GL_TEXTURE1);
}

/* A shadow map, and a green triangle in the lower left of the window. Variant 0 would flip and tint
 * what is read; 1 is OpenGL ES. */
SCENARIO(shaded) {
	static const GLfloat corners[] = {-1, -1, 0.2F, -1, -1, 0.2F};
	GLuint buffer;
	EXPECT(headless_open(&headless, SIDE, variant ? EGL_OPENGL_ES_API : EGL_OPENGL_API,
	                     (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE}) == NULL);
	GLuint shadows = make_depth_target();
	GLuint plain = program_with("#define DEPTH_PASS", "vec4(0)");
	GLuint mossy = program_with("#define TAU 6.28\n#define MOSS\nuniform lowp sampler2D leaves;",
	                            "texture2D(leaves, vec2(0))");
	bind_green_texture();
	glUseProgram(mossy);
	glUniform1i(glGetUniformLocation(mossy, "leaves"), 3);
	glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
	glEnableVertexAttribArray(0);
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
	if (variant == 0) {
		glPixelStorei(GL_PACK_INVERT_MESA, GL_TRUE);
		glPixelTransferf(GL_GREEN_SCALE, 0);
	}
	for (int frame = 0;; frame++) {
		set_odd_state(frame);
		for (int pass = 0; pass < 2; pass++) {
			glBindFramebuffer(GL_FRAMEBUFFER, pass == 0 ? shadows : 0);
			glUseProgram(pass == 0 ? plain : mossy);
			KEEPS_STATE(glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT));
			KEEPS_STATE(glDrawArrays(GL_TRIANGLES, 0, 3));
		}
		KEEPS_STATE(swap());
	}
}

TEST_EACH(experiments_leave_all_state_and_their_page_shows_the_item, 2) {
	const char *answer =
	    output_of(WHY "--json -- $SELF shaded %d | jq -c '[.experiments[:4][].name], "
	                  "(.passes, .items | map([.title, .callsPerFrame]) | sort)'",
	              _i);
	ck_assert_str_eq(
	    answer, "[\"control\",\"no pixels\",\"no geometry\",\"no draws\"]\n"
	            "[[\"depth only, 128×128 (probably a shadow map)\",2],[\"the window, 64×64\",2]]\n"
	            "[[\"shader with DEPTH_PASS\",1],[\"shader with MOSS, leaves, TAU\",1]]");
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -c '[.experimentFrames > 20, "
	                           ".calls == 4 * .frames, .complete]'"),
	                 "[true,true,true]");
	ck_assert_str_eq(output_of("glprof export --format chrome r.gz | grep -c cpu-frame"),
	                 output_of("zgrep -vc '\"experiment\":' r.gz"));
	output_of("glprof html -o page.html r.gz && test -z \"$(ls -A | grep glprof-)\"");
	drive_page("why");
}

TEST(passes_come_in_frame_order_and_two_keys_combine) {
	ASSERT_HAS(output_of("glprof run --duration 1 -o r.gz -- $SELF shaded"), ": shader with MOSS");
	ck_assert_str_eq(
	    output_of("glprof summary --json --by pass r.gz | jq -c '[.by, .items[].name]'"),
	    "[\"pass\",\"fbo 1 128x128\",\"window 64x64\"]");
	ASSERT_HAS(output_of("glprof summary --by target,program r.gz"),
	           "the window, 64×64 / shader with MOSS");
	ck_assert_int_eq(shell("glprof summary --by target,colour r.gz").status, 2);
	ck_assert_int_eq(shell("zgrep -q gl_FragColor r.gz").status, 1);
	output_of("glprof run --shaders s --duration 1 -o r.gz -- $SELF shaded && glprof html r.gz | "
	          "grep -c gl_FragColor");
}

static void draw_block(void) {
	glBegin(GL_QUADS);
	for (int i = 0; i < 4; i++) {
		glVertex2i(i == 1 || i == 2, i / 2);
	}
	glEnd();
}

/* The list and the bitmap change state, and the program reads what two other draws do. */
SCENARIO(legacy) {
	GLuint query, hits[16];
	open_gl(SIDE);
	glGenQueries(1, &query);
	glSelectBuffer(LENGTH(hits), hits);
	glNewList(1, GL_COMPILE);
	draw_block();
	glBitmap(1, 1, 0, 0, 2, 0, (GLubyte[]){128});
	if (variant == 1) {
		glScissor(1, 2, 60, 61);
		glEnable(GL_SCISSOR_TEST);
		glEnable(GL_STENCIL_TEST);
		glDrawBuffer(GL_BACK);
	}
	glEndList();
	for (int frame = 0;; frame++) {
		GLint box[4], position[4], passed;
		set_odd_state(frame);
		KEEPS_STATE(draw_block());
		glDisable(GL_STENCIL_TEST);
		glWindowPos2i(5, 5);
		glCallList(1);
		KEEPS_STATE(glRectf(-1, -1, 0, 0));
		glGetIntegerv(GL_SCISSOR_BOX, box);
		glBitmap(1, 1, 0, 0, 3, 0, (GLubyte[]){128});
		glGetIntegerv(GL_CURRENT_RASTER_POSITION, position);
		EXPECT(position[0] == 10 && box[3] == (variant ? 61 : SIDE) &&
		       glIsEnabled(GL_STENCIL_TEST) == variant);
		glBeginQuery(GL_SAMPLES_PASSED, query);
		glRectf(-0.5F, -0.5F, 0, 0);
		glEndQuery(GL_SAMPLES_PASSED);
		glGetQueryObjectiv(query, GL_QUERY_RESULT, &passed);
		glBeginConditionalRender(query, GL_QUERY_WAIT);
		KEEPS_STATE(glCallList(1));
		glEndConditionalRender();
		glRenderMode(GL_SELECT);
		draw_block();
		EXPECT(glRenderMode(GL_RENDER) == 1 && passed == 256 && debug_errors == 0);
		glNewList(2, GL_COMPILE_AND_EXECUTE);
		draw_block();
		glEndList();
		swap();
	}
}

TEST_EACH(lists_keep_their_effects_and_what_the_program_reads_stays_true, 2) {
	const char *text = output_of(WHY "-- $SELF legacy %d", _i);
	ASSERT_HAS(output_of("glprof summary --full r.gz"), "no geometry");
	ASSERT_HAS(text, "own queries, transform feedback or selection were left alone");
}

/* Each scene has one cost. How often the whole answer is right is a benchmark. */
TEST_EACH(the_largest_part_of_a_plain_scene_is_what_it_was_built_for, 5) {
	static const char *const limits[] = {"fill", "geometry", "compute", "copies", "program"};
	ck_assert_str_eq(
	    output_of("glprof why --skip 5 --duration 2 -o r.gz --json -- \"$BUILD/bench/limited\" %s "
	              "| jq -r '.parts | max_by(.savedMs) | .name'",
	              limits[_i]),
	    limits[_i]);
}

SCENARIO(stops_swapping) {
	open_gl(1);
	for (int64_t began = clock_now(); clock_now() - began < 2 * NS_PER_S;) {
		GLubyte pixel[4];
		glRectf(-1, -1, 1, 1);
		glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
		swap();
	}
	clock_sleep(100 * NS_PER_S);
}

TEST(reading_back_is_said_and_a_hang_ends_the_study) {
	const char *text = output_of("glprof why --skip 5 -o r.gz -- $SELF stops_swapping 2>&1");
	ASSERT_HAS(text, "the program stopped swapping in a trial");
	ASSERT_HAS(text, "reads pixels or buffers back");
}

TEST(a_program_that_gives_no_answer_gets_a_reason_and_its_status) {
	struct outcome outcome = shell("glprof why -- \"$BUILD/bench/scene\" mixed 1 5");
	ck_assert_int_eq(outcome.status, 125);
	ASSERT_HAS(outcome.err, "ended in its warm-up");
	ck_assert_int_eq(
	    shell("glprof why --skip 5 -o r.gz -- \"$BUILD/bench/scene\" mixed 1 14").status, 125);
	ck_assert_int_eq(shell("glprof why -- sh -c 'exit 7'").status, 7);
	ck_assert_int_eq(shell("glprof why -- ./none").status, 127);
	ck_assert_str_eq(output_of("ls -A | grep glprof- || true"), "");
}
