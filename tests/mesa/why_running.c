/* glprof why PID: the program must run on as if nobody had asked. */

#include <unistd.h>

#include "tests/mesa/why.h"

#define START(options) \
	"glprof run " options " -o game.gz -- $SELF played >log 2>&1 & " \
	"until [ -s pid ] && glprof ctl $(cat pid) status >status 2>&1; do sleep 0.05; done; "
#define ASK "glprof why $(cat pid) --duration 1 --json "
#define FINISH "touch finish; wait %%1"
#define CHECKED_FRAMES 100

static GLfloat red_at(int x, int y) {
	GLfloat red = -1;
	glPixelStorei(GL_PACK_ROW_LENGTH, 0);
	glReadPixels(x, y, 1, 1, GL_RED, GL_FLOAT, &red);
	return red;
}

static GLuint make_canvas(void) {
	GLuint canvas = make_target(SIDE, SIDE, 0);
	GLint image;
	glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
	                                      GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &image);
	glBindRenderbuffer(GL_RENDERBUFFER, (GLuint)image);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_R32F, SIDE, SIDE);
	glClear(GL_COLOR_BUFFER_BIT);
	glBlendFunc(GL_ONE, GL_ONE);
	return canvas;
}

/* Each frame fills the window, and adds a stroke to a canvas that is never cleared. Once the file
 * "finish" is there, it checks both. */
SCENARIO(played) {
	open_gl(SIDE);
	GLuint canvas = make_canvas();
	for (int frame = 1, checked = 0; checked < CHECKED_FRAMES; frame++) {
		bool checks = access("finish", F_OK) == 0;
		set_odd_state(frame);
		glBindFramebuffer(GL_FRAMEBUFFER, canvas);
		frame % 2 ? glEnable(GL_BLEND) : glEnablei(GL_BLEND, 0);
		KEEPS_STATE(glRectf(-1, -1, 1, 1));
		EXPECT(!checks || red_at(SIDE - 1, SIDE - 1) == (GLfloat)frame);
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		glDisable(GL_BLEND);
		glClear(GL_COLOR_BUFFER_BIT);
		KEEPS_STATE(glRectf(0, 0, 1, 1));
		EXPECT(!checks || (red_at(SIDE - 1, SIDE - 1) == 1 && red_at(1, 1) == 0));
		KEEPS_STATE(swap());
		EXPECT(debug_errors == 0);
		checked += checks;
		if (frame == 1) {
			FILE *file = fopen("pid", "w");
			EXPECT(file != NULL && fprintf(file, "%d", getpid()) > 0 && fclose(file) == 0);
		}
		clock_sleep(NS_PER_MS);
	}
}

TEST(it_answers_twice_and_leaves_the_pixels_and_the_programs_own_report_whole) {
	ck_assert_str_eq(output_of(START("") "for i in 1 2; do " ASK
	                                     "-o why$i.gz | jq '.trials > 20'; done; " FINISH),
	                 "true\ntrue");
	ck_assert_str_eq(output_of("glprof summary --frames all --json game.gz | jq -c '[.complete, "
	                           ".experimentFrames, .calls == 3 * .frames + 1]'"),
	                 "[true,0,true]");
	ck_assert_str_eq(output_of("glprof summary --json why2.gz | jq '.experimentFrames > 20'"),
	                 "true");
	ck_assert_str_eq(output_of("ls -A | grep glprof- || true"), "");
}

TEST(a_capture_that_was_off_stays_off) {
	ck_assert_str_eq(output_of(START("--capture manual") ASK
	                           "--no-content -o why.gz | jq '.trials > 20'; "
	                           "glprof ctl --json $(cat pid) status | jq .recording; " FINISH),
	                 "true\nfalse");
	ck_assert_int_eq(shell("zgrep -q data:image why.gz").status, 1);
}

TEST(a_second_study_is_refused_and_the_program_outlives_one_that_is_killed) {
	const char *text =
	    output_of(START("") "glprof why $(cat pid) --skip 60s -o a.gz 2>said & "
	                        "until [ -s said ]; do sleep 0.05; done; ! " ASK
	                        "-o b.gz 2>&1; kill -KILL $!; sleep 1; "
	                        "glprof why $(cat pid) --duration 60 -o c.gz 2>said >&2 & sleep 1.5; "
	                        "kill -KILL $!; sleep 1; " FINISH "; cat said");
	ASSERT_HAS(text, "is being studied already");
	ASSERT_HAS(text, "it runs on afterwards");
}

TEST(ctrl_z_ends_the_study_with_an_answer) {
	ASSERT_HAS(output_of(START("") "glprof why $(cat pid) --duration 60 -o a.gz 2>said & sleep "
	                               "1.5; kill -TSTP $!; wait $!; " FINISH),
	           "Limited by");
}

TEST(a_process_without_glprof_is_refused) {
	struct outcome outcome = shell("glprof why $$");
	ck_assert_int_eq(outcome.status, 125);
	ASSERT_HAS(outcome.err, "glprof");
	ck_assert_int_eq(shell("glprof why -- $$").status, 127);
	ASSERT_HAS(shell("glprof why $$ --fixed-step 60").err, "takes no arguments");
}
