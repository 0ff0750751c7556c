/* On llvmpipe, time lands on the right call. The margins tell right from wrong on a busy
 * machine; bench/run measures how right. */

#include "tests/mesa/mesa.h"
#include "util/clock.h"

#define SCENE "LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.gz \"$BUILD/bench/scene\""

static int64_t median_of(const struct recording *run, int event) {
	int64_t times[64];
	EXPECT(run->count > 0 && run->count <= LENGTH(times));
	for (size_t i = 0; i < run->count; i++) {
		times[i] = event >= 0 ? run->frames[i]->events[event].duration_ns
		                      : frame_totals(run->frames[i]).total_ns;
	}
	return small_median(times, run->count);
}

/* The percentage of the frame time that the first event takes, over nine frames. */
static int64_t median_share(const struct recording *run) {
	int64_t shares[9];
	for (size_t i = 0; i < LENGTH(shares); i++) {
		shares[i] = 100 * run->frames[i]->events[0].duration_ns / run->frames[i]->frame_ns;
	}
	return small_median(shares, LENGTH(shares));
}

/* The program prints the wall time of the very calls that are being timed. */
TEST(draws_and_dispatches_take_their_wall_time) {
	const char *walls =
	    output_of("GLPROF_DETAIL=call " SCENE " weights 64 9 wall | jq -r '.wallMs | join(\" \")'");
	struct recording run = read_recording("r.gz");
	for (int i = 0; i < 6; i++) {
		double share = to_ms(median_of(&run, i)) / strtod(walls, (char **)&walls);
		ck_assert_msg(share > 0.7 && share < 1.1, "call %d measures %.2f of its wall time", i,
		              share);
	}
}

TEST_EACH(a_sleep_between_two_draws_is_charged_to_neither, 4) {
	output_of("GLPROF_DETAIL=%s " SCENE " sleep 1 9",
	          (const char *[]){"call", "auto", "pass", "frame"}[_i]);
	struct recording run = read_recording("r.gz");
	ck_assert_int_ge(run.frames[4]->frame_ns, 30 * NS_PER_MS);
	ck_assert(median_of(&run, -1) > 20 * NS_PER_US && median_of(&run, -1) < 15 * NS_PER_MS);
}

/* With a target of one tile, a stamp that got ahead of the buffered vertices would measure nothing.
 */
SCENARIO(buffered_block) {
	struct load load;
	open_gl(64);
	EXPECT(load_init_draw(&load, 0));
	load_use(&load, 4000);
	for (int frame = 0; frame < 9; frame++) {
		glBegin(GL_TRIANGLES);
		glVertex2f(-1, -1);
		glVertex2f(3, -1);
		glVertex2f(-1, 3);
		glEnd();
		swap();
	}
}

TEST(a_glbegin_block_is_charged_its_own_work) {
	struct recording run = record("buffered_block", 0, "GLPROF_DETAIL=call");
	ck_assert_int_gt(median_share(&run), 50);
}

/* Its first two events end with a wait and no stamp. */
SCENARIO(large_target) {
	struct load load;
	GLuint framebuffer;
	GLuint colour;
	open_gl(64);
	EXPECT(load_init_draw(&load, 0));
	glGenFramebuffers(1, &framebuffer);
	glGenRenderbuffers(1, &colour);
	glBindRenderbuffer(GL_RENDERBUFFER, colour);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 2048, 2048);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colour);
	for (int frame = 0; frame < 9; frame++) {
		glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
		glViewport(0, 0, 2048, 2048);
		load_run(&load, 8);
		glViewport(0, 0, 1, 1);
		load_run(&load, 8);
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		load_run(&load, 8);
		swap();
	}
}

TEST(a_draw_on_a_large_target_is_charged_its_own_work) {
	struct recording run = record("large_target", 0, "GLPROF_DETAIL=call");
	ASSERT_HAS(run.frames[4]->events[1].keys[KEY_TARGET], " 2048x2048");
	ck_assert(median_share(&run) > 50 && median_share(&run) <= 100);
	ck_assert_int_lt(median_of(&run, 1), median_of(&run, 0) / 4);
}

/* Vertices are shaded inside the call, and these are all culled: only the calls take time. */
SCENARIO(vertex_work) {
	static GLfloat origins[3 * 20000][2];
	open_gl(32);
	glVertexPointer(2, GL_FLOAT, 0, origins);
	glEnableClientState(GL_VERTEX_ARRAY);
	for (int frame = 0; frame < 9; frame++) {
		for (int i = 0; i < 20; i++) {
			glDrawArrays(GL_TRIANGLES, 0, LENGTH(origins));
		}
		swap();
	}
}

TEST(a_merged_run_is_charged_the_time_inside_all_its_calls) {
	struct recording run = record("vertex_work", 0, "GLPROF_DETAIL=frame");
	ck_assert_str_eq(events_of(run.frames[4]), "glDrawArrays*20");
	ck_assert_int_gt(median_share(&run), 50);
}

#define UPLOAD_SIZE 4096

static void compile_long_shader(void) {
	static char source[1 << 17] = "#version 110\nvoid main() { vec4 v = gl_FragCoord;";
	char *end = strchr(source, '\0');
	for (int i = 0; i < 400; i++) {
		end += sprintf(end, "v = sin(v.yzwx * %d.0) + v;", i);
	}
	sprintf(end, "gl_FragColor = v; }");
	EXPECT(load_program(GL_FRAGMENT_SHADER, source, 0, NULL) != 0);
}

SCENARIO(hitches) {
	struct load load;
	open_gl(UPLOAD_SIZE / 2);
	glViewport(0, 0, 128, 128);
	EXPECT(load_init_draw(&load, 0));
	void *pixels = calloc((size_t)UPLOAD_SIZE * UPLOAD_SIZE, 8);
	for (int frame = 0; frame < 120; frame++) {
		load_run(&load, frame == 100 ? 10000 : 1);
		if (frame == 20) {
			compile_long_shader();
		} else if (frame == 40) {
			glBindTexture(GL_TEXTURE_2D, 1);
			glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, UPLOAD_SIZE, UPLOAD_SIZE, 0, GL_RGBA,
			             GL_UNSIGNED_BYTE, pixels);
			glBindTexture(GL_TEXTURE_2D, 0);
		} else if (frame == 60) {
			glReadPixels(0, 0, UPLOAD_SIZE / 2, UPLOAD_SIZE / 2, GL_RGBA, GL_FLOAT, pixels);
		} else if (frame == 80) {
			clock_sleep(80 * NS_PER_MS);
		}
		glFinish();
		swap();
	}
	free(pixels);
}

/* A busy machine adds a part of its own, so that one is set aside. */
TEST(planted_hitches_get_their_causes) {
	record("hitches", 0, "MESA_SHADER_CACHE_DISABLE=true");
	ck_assert_str_eq(
	    output_of(
	        "glprof summary --json --top 0 report.jsonl.gz | jq -r '[.hitches[] | select(.frame %% "
	        "20 == 0 and .frame > 0)] | sort_by(.frame) | map([.parts[].cause | select(. != "
	        "\"preempted\")][0]) | join(\" \")'"),
	    "compile upload readback sleep gpu");
	ASSERT_HAS(output_of("glprof summary --full --top 50 report.jsonl.gz | grep '^frame 60, '"),
	           "ms in glReadPixels");
}

SCENARIO(fenced) {
	struct load load;
	open_gl(64);
	EXPECT(load_init_draw(&load, 0));
	for (int frame = 0; frame < 9; frame++) {
		load_run(&load, 100);
		EGLSync fence = eglCreateSync(headless.display, EGL_SYNC_FENCE, NULL);
		load_run(&load, 100);
		eglDestroySync(headless.display, fence);
		swap();
	}
}

TEST(an_egl_fence_ends_a_run_since_it_flushes) {
	struct recording run = record("fenced", 0, "GLPROF_DETAIL=frame");
	ck_assert_str_eq(events_of(run.frames[4]), "glDrawArrays glDrawArrays");
}

TEST_EACH(small_uploads_and_lists_between_draws_do_not_each_end_a_run, 2) {
	output_of("GLPROF_DETAIL=frame " SCENE " %s 1 9", _i ? "lists" : "uploads");
	struct recording run = read_recording("r.gz");
	ck_assert_int_eq(frame_totals(run.frames[6]).calls, 501);
	ck_assert_int_le(run.frames[6]->event_count, 8);
}

SCENARIO(new_program) {
	struct load loads[2];
	open_gl(32);
	EXPECT(load_init_draw(&loads[0], 0) && load_init_draw(&loads[1], 1));
	for (int frame = 0; frame < 30; frame++) {
		load_use(&loads[frame >= 15], 1);
		variant == 0 ? glDrawArrays(GL_TRIANGLES, TRIANGLE_FULL, 3) : glRectf(-1, -1, 1, 1);
		glFinish();
		swap();
	}
}

/* In the last case, a process for each core competes with it. */
TEST_EACH(the_compile_at_a_programs_first_use_is_named_with_its_shader, 3) {
	output_of(
	    "trap 'kill $(jobs -p); true' EXIT; for i in $(seq $((%d * $(nproc)))); do while :; do :; "
	    "done & done; "
	    "MESA_SHADER_CACHE_DISABLE=true glprof run --detail call -o r.gz -- $SELF new_program %d",
	    _i == 2, _i == 1);
	ck_assert_str_eq(
	    output_of("glprof summary --json r.gz | jq -r --arg used $(zcat r.gz | jq -r "
	              "'select(.frame == 20) | .events[0].program') '.hitches[] | "
	              "select(.frame == 15) | \"\\(.cause) \\(.call) \\(.program == $used)\"'"),
	    _i == 1 ? "compile glRectf() true" : "compile glDrawArrays() true");
}

/* Its frames are long, so that they stay steady on a busy machine. */
SCENARIO(limited) {
	open_gl(32);
	for (int frame = 0; frame < 15; frame++) {
		glClear(GL_COLOR_BUFFER_BIT);
		swap();
		clock_sleep(200 * NS_PER_MS);
	}
}

TEST(a_program_that_sleeps_to_hold_its_rate_is_capped) {
	record("limited", 0, "");
	ASSERT_HAS(output_of("glprof summary report.jsonl.gz"), "\nCapped in ");
}

SCENARIO(costly_clear) {
	struct load load;
	open_gl(2000);
	EXPECT(load_init_draw(&load, 0));
	load_use(&load, 1);
	for (int frame = 0; frame < 400; frame++) {
		glClear(GL_COLOR_BUFFER_BIT);
		for (int draw = 0; draw < 50; draw++) {
			glDrawArrays(GL_TRIANGLES, TRIANGLE_TINY, 3);
		}
		glFinish();
		swap();
	}
}

#define CHANGES \
	"{ glprof diff %s --format json report.jsonl.gz joined.jsonl.gz || true; } | jq -c " \
	"'.metrics | map({(.name): .change}) | add "

TEST(a_clear_that_is_timed_with_the_draws_is_not_put_down_to_them) {
	struct recording run = record("costly_clear", 0, "GLPROF_BUDGET=10");
	size_t joined = 0;
	for (size_t i = 0; i < run.count; i++) {
		joined += run.frames[i]->event_count == 2 && run.frames[i]->events[0].untimed;
	}
	ck_assert_uint_gt(joined, 40);
	output_of("glprof summary --json --by call --skip 10 report.jsonl.gz | jq -c '.items[0]' | tee "
	          "/dev/stderr | jq -e '.name == \"glClear()\" and .callsPerFrame == 1'");
	output_of("mv report.jsonl.gz joined.jsonl.gz");
	record("costly_clear", 0, "GLPROF_BUDGET=100");
	ck_assert_str_eq(output_of(CHANGES "| .render - .gpu | fabs < 0.001'", ""), "true");
	record("costly_clear", 0, "GLPROF_DETAIL=pass");
	ck_assert_str_eq(output_of(CHANGES "| [has(\"gpu\", \"render\", \"other\")]'", "--force"),
	                 "[true,false,false]");
}
