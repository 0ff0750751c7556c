/* The program finds GL as it left it. */

#include <setjmp.h>

#include "tests/mesa/mesa.h"

static const char *const modes[] = {
    "GLPROF_DETAIL=call GLPROF_TIMING=async", "GLPROF_DETAIL=call GLPROF_TIMING=sync",
    "GLPROF_DETAIL=frame GLPROF_TIMING=async", "GLPROF_DETAIL=auto"};

static void vertices(void) {
	glVertex2f(-1, -1);
	glVertex2f(1, -1);
	glVertex2f(0, 1);
}

SCENARIO(lists) {
	open_gl(32);
	glNewList(1, GL_COMPILE);
	vertices();
	glEndList();
	for (int frame = 0; frame < 12; frame++) {
		glClear(GL_COLOR_BUFFER_BIT);
		glNewList(2, GL_COMPILE);
		glRectf(0, 0, 1, 1);
		glClear(GL_COLOR_BUFFER_BIT);
		glEndList();
		glNewList(3, GL_COMPILE_AND_EXECUTE);
		glRectf(0, 0, 1, 1);
		glClear(GL_COLOR_BUFFER_BIT);
		glCallList(2);
		glEndList();
		glBegin(GL_TRIANGLES);
		glCallList(1);
		glEnd();
		swap();
	}
	/* A stamp compiled into a list would now hit a name that is the program's, and active. */
	for (GLuint name = 1; name < 64; name++) {
		glBeginQuery(GL_SAMPLES_PASSED, name);
		glCallLists(2, GL_UNSIGNED_BYTE, "\2\3");
		glEndQuery(GL_SAMPLES_PASSED);
	}
	EXPECT(debug_errors == 0);
}

TEST_EACH(no_stamp_enters_a_list_or_a_block, LENGTH(modes)) {
	ck_assert_str_eq(events_of(record("lists", 0, modes[_i]).frames[8]),
	                 "glClear glRectf*2 glClear glBegin");
}

SCENARIO(half_blocks) {
	open_gl(32);
	glNewList(1, GL_COMPILE);
	glBegin(GL_TRIANGLES);
	glEndList();
	glNewList(2, GL_COMPILE);
	glEnd();
	glEndList();
	for (int frame = 0; frame < 12; frame++) {
		glCallList(1);
		vertices();
		glEnd();
		glClear(GL_COLOR_BUFFER_BIT);
		glCallList(1);
		vertices();
		glCallList(2);
		swap();
	}
	EXPECT(debug_errors == 0);
}

TEST_EACH(a_list_may_hold_half_a_block, LENGTH(modes)) {
	struct recording run = record("half_blocks", 0, modes[_i]);
	/* At auto detail, the clear is timed with the draws. */
	ck_assert_str_eq(events_of(run.frames[8]),
	                 _i < 3 ? "glCallList glClear glCallList*2" : "glCallList*3 glClear");
	ck_assert_int_eq(run.untimed, 0);
}

/* A run that already mixes draws and lists must still notice the list that opens a block. */
SCENARIO(half_blocks_among_draws) {
	open_gl(32);
	glNewList(1, GL_COMPILE);
	glBegin(GL_TRIANGLES);
	glEndList();
	glNewList(2, GL_COMPILE);
	vertices();
	glEndList();
	glNewList(3, GL_COMPILE);
	glEnd();
	glEndList();
	for (int frame = 0; frame < 100; frame++) {
		for (int i = 0; i < 200; i++) {
			glDrawArrays(GL_POINTS, 0, 0);
			glCallLists(0, GL_BYTE, NULL);
			glDrawArrays(GL_POINTS, 0, 0);
			for (GLuint list = 1; list <= 3; list++) {
				glCallList(list);
			}
		}
		swap();
	}
	EXPECT(debug_errors == 0);
}

TEST(no_stamp_falls_into_a_block_that_a_list_in_a_run_has_opened) {
	struct recording run =
	    record("half_blocks_among_draws", 0, "GLPROF_TIMING=async GLPROF_BUDGET=20");
	ck_assert_int_eq(run.untimed, 0);
	ck_assert_int_eq(run.calls[CATEGORY_RENDER] + run.dropped, 100 * 200 * 6);
}

static void frames(int count) {
	for (int i = 0; i < count; i++) {
		glRectf(-1, -1, 1, 1);
		swap();
	}
}

SCENARIO(own_names) {
	open_gl(32);
	frames(10);
	GLuint names[100];
	for (GLuint name = 1; name <= 100; name++) {
		EXPECT(!glIsQuery(name));
		names[name - 1] = name;
	}
	glDeleteQueries(100, names);
	frames(10);
	for (GLuint name = 1; name <= 100; name++) {
		GLuint samples = 0;
		EXPECT(!glIsQuery(name));
		glBeginQuery(GL_SAMPLES_PASSED, name);
		glRectf(-1, -1, 1, 1);
		glEndQuery(GL_SAMPLES_PASSED);
		frames(name % 7 == 0);
		glGetQueryObjectuiv(name, GL_QUERY_RESULT, &samples);
		EXPECT(glIsQuery(name) && samples == 32 * 32);
	}
	EXPECT(debug_errors == 0);
}

TEST_EACH(query_names_that_were_never_generated_stay_the_programs, LENGTH(modes)) {
	ck_assert_int_eq(record("own_names", 0, modes[_i]).calls[CATEGORY_RENDER], 134);
}

SCENARIO(counted_samples) {
	GLuint query;
	open_gl(32);
	glGenQueries(1, &query);
	unsigned seed = 1;
	for (int frame = 0; frame < 200; frame++) {
		GLuint samples = 0;
		GLuint drawn = 0;
		frames(rand_r(&seed) % 3);
		glBeginQuery(GL_SAMPLES_PASSED, query);
		for (int calls = rand_r(&seed) % 5; calls > 0; calls--) {
			int choice = rand_r(&seed) % 4;
			choice == 0   ? glClear(GL_COLOR_BUFFER_BIT)
			: choice == 1 ? swap()
			              : glRectf(-1, -1, 1, 1);
			drawn += choice > 1;
		}
		glEndQuery(GL_SAMPLES_PASSED);
		glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
		EXPECT(samples == drawn * 32 * 32);
	}
}

TEST_EACH(an_occlusion_query_around_several_events_counts_right, LENGTH(modes)) {
	ck_assert_int_gt(record("counted_samples", 0, modes[_i]).count, 200);
}

SCENARIO(query_buffer_and_error) {
	open_gl(32);
	char bytes[64];
	GLint bound = 0;
	glBindBuffer(GL_QUERY_BUFFER, 5);
	glBufferData(GL_QUERY_BUFFER, sizeof(bytes), memset(bytes, 7, sizeof(bytes)), GL_DYNAMIC_READ);
	glEnable(GL_FLOAT);
	frames(20);
	EXPECT(glGetError() == GL_INVALID_ENUM && debug_errors == 1);
	glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
	glGetBufferSubData(GL_QUERY_BUFFER, 0, sizeof(bytes), bytes);
	EXPECT(bound == 5 && bytes[0] == 7 && memcmp(bytes, bytes + 1, sizeof(bytes) - 1) == 0);
}

TEST_EACH(the_query_buffer_and_a_pending_error_survive, LENGTH(modes)) {
	struct recording run = record("query_buffer_and_error", 0, modes[_i]);
	ck_assert_int_eq(run.count - run.untimed, 20);
}

static const struct {
	EGLenum api;
	EGLint attributes[7];
	const char *environment;
} kinds[] = {
    {EGL_OPENGL_API,
     {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
      EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE, EGL_TRUE, EGL_NONE},
     ""},
    {EGL_OPENGL_API, {EGL_NONE}, "MESA_GL_VERSION_OVERRIDE=2.1"},
    {EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE}, ""},
    {EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE}, "MESA_GLES_VERSION_OVERRIDE=2.0"},
    {EGL_OPENGL_ES_API,
     {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE},
     "MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query"},
};

SCENARIO(kind_of_context) {
	EXPECT(headless_open(&headless, 32, kinds[variant].api, kinds[variant].attributes) == NULL);
	for (int i = 0; i < 50; i++) {
		glClear(GL_COLOR_BUFFER_BIT);
		swap();
	}
	EXPECT(glGetError() == GL_NO_ERROR);
}

TEST_EACH(fifty_frames_without_tidying_up_in_any_kind_of_context, LENGTH(kinds)) {
	struct recording run = record("kind_of_context", _i, kinds[_i].environment);
	ck_assert_int_eq(run.count, 50);
	ck_assert_int_eq(run.frames[49]->timing, _i < 4 ? TIMING_SYNC : TIMING_NONE);
}

static jmp_buf escape;

static void APIENTRY leave_abruptly(GLenum source, GLenum type, GLuint id, GLenum severity,
                                    GLsizei length, const GLchar *message, const void *by_exit) {
	(void)source, (void)type, (void)id, (void)severity, (void)length, (void)message;
	by_exit != NULL ? exit(0) : longjmp(escape, 1);
}

SCENARIO(callback_escapes) {
	static int frame;
	open_gl(32);
	glDebugMessageCallback(leave_abruptly, variant ? &frame : NULL);
	for (frame = 0; frame < 40; frame++) {
		if (setjmp(escape) == 0) {
			glClear(frame == 20 ? ~0U : GL_COLOR_BUFFER_BIT);
		}
		swap();
	}
}

TEST_EACH(a_debug_callback_may_jump_out_or_exit, 2) {
	ck_assert_int_ge(record("callback_escapes", _i, "").count, _i ? 20 : 39);
}

SCENARIO(pending_egl_error) {
	EXPECT(headless_open(&headless, 32, EGL_OPENGL_API, NULL) == NULL);
	PFNGLCLEARPROC clear = (PFNGLCLEARPROC)eglGetProcAddress("glClear");
	eglGetError();
	EXPECT(!eglSwapInterval(EGL_NO_DISPLAY, 1));
	clear(GL_COLOR_BUFFER_BIT);
	EXPECT(eglGetError() == EGL_BAD_DISPLAY);
}

TEST(a_pending_egl_error_survives_the_first_call) {
	ck_assert_int_eq(record("pending_egl_error", 0, "").count, 1);
}

SCENARIO(picture) {
	static unsigned char pixels[64 * 64 * 4];
	struct load load;
	open_gl(64);
	EXPECT(load_init_draw(&load, 0));
	for (int frame = 0; frame < 20; frame++) {
		load_run(&load, frame);
		glUseProgram(0);
		glRotatef(7, 0, 0, 1);
		glColor4f(1, 0.5F, 0, 0.5F);
		glBegin(GL_TRIANGLES);
		vertices();
		glEnd();
		glReadPixels(0, 0, 64, 64, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
		fwrite(pixels, 1, sizeof(pixels), stdout);
		swap();
	}
}

TEST_EACH(pixels_are_the_same_to_the_byte, LENGTH(modes)) {
	output_of("$SELF picture > plain && test $(gzip < plain | wc -c) -gt 9999 && "
	          "LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.gz %s $SELF picture | cmp - plain",
	          modes[_i]);
	ck_assert_int_eq(read_recording("r.gz").calls[CATEGORY_RENDER], 40);
}
