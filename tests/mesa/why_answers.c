/* glprof why, on scenes whose answers are plain from how they are built. A costly draw takes nearly
 * all of its frame, so that no test depends on the machine's speed. */

#include <pthread.h>
#include <semaphore.h>

#include "tests/mesa/why.h"

#define COSTLY_NS (4 * NS_PER_MS)
#define LARGEST_PART "(.parts | max_by(.savedMs) | .name)"
#define COSTLIEST "(.items | max_by(.savedMs) | .title)"
#define SAVING(list, key, name) \
	"(." list "[] | select(." key " == \"" name "\") | .savedMs) / .frameMs"

static struct load costly, cheap;
static int steps;

/* The costly shader is fitted to the target that is bound. */
static void prepare_loads(void) {
	EXPECT(load_init_draw(&cheap, 0) && load_init_draw(&costly, 1));
	glObjectLabel(GL_PROGRAM, cheap.program, -1, "cheap");
	glObjectLabel(GL_PROGRAM, costly.program, -1, "costly");
	steps = load_steps_for(&costly, COSTLY_NS);
}

static void end_frame(void) {
	KEEPS_STATE(swap());
	glFinish();
	EXPECT(debug_errors == 0);
}

static const char *ask(const char *scene, int variant, const char *query) {
	return output_of(WHY "--json -- $SELF %s %d | jq -c '%s'", scene, variant, query);
}

static void show(GLuint framebuffer) {
	glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
	glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
	glBlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

enum { BY_DEPTH, BY_STENCIL, BY_ARGUMENTS, DEPENDENCIES };

/* Without the cheap call, the costly one would draw nothing. */
SCENARIO(dependent) {
	open_gl(SIDE);
	GLuint target = make_target(SIDE, SIDE, 0);
	prepare_loads();
	GLuint culler =
	    load_program(GL_COMPUTE_SHADER,
	                 "#version 430\nlayout(local_size_x = 1) in; layout(binding = 0) buffer "
	                 "arguments { uint vertices, instances; }; void main() { instances++; }",
	                 0, NULL);
	GLuint arguments;
	glGenBuffers(1, &arguments);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, arguments);
	glBindBuffer(GL_DRAW_INDIRECT_BUFFER, arguments);
	glEnable(variant == BY_STENCIL ? GL_STENCIL_TEST : GL_DEPTH_TEST);
	for (;;) {
		glBindFramebuffer(GL_FRAMEBUFFER, target);
		glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
		glBufferData(GL_DRAW_INDIRECT_BUFFER, 16, (GLuint[]){3, variant != BY_ARGUMENTS, 0, 0},
		             GL_DYNAMIC_DRAW);
		glDepthFunc(GL_LESS);
		glStencilFunc(GL_ALWAYS, 1, 1);
		glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
		if (variant == BY_ARGUMENTS) {
			glUseProgram(culler);
			glDispatchCompute(1, 1, 1);
			glMemoryBarrier(GL_COMMAND_BARRIER_BIT);
		} else {
			load_run(&cheap, 0);
			glDepthFunc(GL_EQUAL);
		}
		glStencilFunc(GL_EQUAL, 1, 1);
		glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
		load_use(&costly, steps);
		KEEPS_STATE(glDrawArraysIndirect(GL_TRIANGLES, NULL));
		show(target);
		end_frame();
	}
}

TEST_EACH(what_later_calls_would_lose_is_no_saving, DEPENDENCIES) {
	ck_assert_str_eq(
	    ask("dependent", _i,
	        "[" LARGEST_PART
	        ", (.frameMs as $all | .items | map(select(.savedMs > $all / 4) | .title))]"),
	    "[\"fill\",[\"costly\"]]");
}

/* Four players share the window. In variant 1 they draw into a multisampled target. */
SCENARIO(split_screen) {
	open_gl(SIDE);
	GLuint target = variant ? make_target(SIDE, SIDE, 4) : 0;
	prepare_loads();
	for (;;) {
		glBindFramebuffer(GL_FRAMEBUFFER, target);
		for (int i = 0; i < 4; i++) {
			glViewportIndexedf(0, i % 2 ? SIDE / 2.0F : 0, i / 2 ? SIDE / 2.0F : 0, SIDE / 2.0F,
			                   SIDE / 2.0F);
			load_use(&costly, steps);
			KEEPS_STATE(glDrawArrays(GL_TRIANGLES, 0, 3));
		}
		if (variant) {
			show(target);
		}
		end_frame();
	}
}

TEST_EACH(a_screen_is_the_windows_pixels_and_half_the_size_has_a_price, 2) {
	ck_assert_str_eq(
	    ask("split_screen", _i,
	        "[" LARGEST_PART ", .items[0].screens, " SAVING(
	            "changes", "name",
	            "half resolution") " > 0.4, any(.experiments[]; .name == \"no multisampling\")]"),
	    _i ? "[\"fill\",1,true,true]" : "[\"fill\",1,true,false]");
}

static sem_t may_draw, has_drawn;

static void *draw_for_presenter(void *context) {
	EXPECT(eglBindAPI(EGL_OPENGL_API) && eglMakeCurrent(headless.display, NULL, NULL, context));
	make_target(SIDE, SIDE, 0);
	prepare_loads();
	while (sem_wait(&may_draw) == 0) {
		glClear(GL_COLOR_BUFFER_BIT);
		load_run(&costly, steps);
		glFinish();
		sem_post(&has_drawn);
	}
	return NULL;
}

SCENARIO(presenter) {
	pthread_t thread;
	open_gl(SIDE);
	EXPECT(sem_init(&may_draw, 0, 1) == 0 && sem_init(&has_drawn, 0, 0) == 0);
	EXPECT(pthread_create(
	           &thread, NULL, draw_for_presenter,
	           eglCreateContext(headless.display, headless.config, headless.context, NULL)) == 0);
	while (sem_wait(&has_drawn) == 0) {
		glRectf(-1, -1, 1, 1);
		end_frame();
		sem_post(&may_draw);
	}
}

TEST(draws_on_a_thread_that_never_swaps_count) {
	ck_assert_str_eq(ask("presenter", 0, "[" LARGEST_PART ", .items[0].title]"),
	                 "[\"fill\",\"costly\"]");
}

#define MENU_NS NS_PER_S
#define LOADED_NS (7 * NS_PER_S)

/* Between the two it loads, and does not swap. */
SCENARIO(menu_then_play) {
	struct load menu;
	open_gl(SIDE);
	EXPECT(load_init_draw(&menu, 2));
	glObjectLabel(GL_PROGRAM, menu.program, -1, "menu");
	GLuint target = make_target(SIDE, SIDE, 0);
	prepare_loads();
	for (int64_t began = clock_now(), frame = 0;; frame++) {
		bool is_menu = clock_now() - began < MENU_NS;
		while (!is_menu && clock_now() - began < LOADED_NS) {
		}
		glBindFramebuffer(GL_FRAMEBUFFER, is_menu ? 0 : target);
		(is_menu ? glDisable : glEnable)(GL_DEPTH_TEST);
		glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
		load_run(is_menu ? &menu : &costly, is_menu ? steps / 2 : steps);
		load_use(is_menu ? &menu : &cheap, 0);
		for (int i = 0; i < (is_menu ? 1 : 30 + frame % 7); i++) {
			glDrawArrays(GL_TRIANGLES, TRIANGLE_TINY, 3);
		}
		end_frame();
	}
}

TEST(the_answer_is_about_play_and_summary_agrees) {
	ck_assert_str_eq(output_of("glprof why --skip 5 --duration 3 -o r.gz --json -- $SELF "
	                           "menu_then_play | jq -c '[.items[].title]'"),
	                 "[\"costly\",\"cheap\"]");
	ck_assert_str_eq(
	    output_of("glprof summary --by program --json r.gz | jq -c '[.items[].label | values]'"),
	    "[\"costly\",\"cheap\"]");
}

#define SHADOWED \
	"#version 110\n#define USE_SHADOWS\nuniform int steps;\nvoid main() { vec4 v = " \
	"gl_FragCoord;\n" \
	"#ifdef USE_SHADOWS\nfor (int i = 0; i < steps; i++) { v = fract(v * 1.37 + v.yzwx); " \
	"}\n#endif\ngl_FragColor = v; }"

/* The map is cheap to draw, but looking it up is costly. */
SCENARIO(shadows) {
	open_gl(SIDE);
	prepare_loads();
	costly.program = load_program(
	    GL_VERTEX_SHADER,
	    "#version 110\nattribute vec4 position; void main() { gl_Position = position; }",
	    GL_FRAGMENT_SHADER, SHADOWED);
	costly.steps = glGetUniformLocation(costly.program, "steps");
	steps = load_steps_for(&costly, COSTLY_NS);
	GLuint map = make_depth_target();
	for (;;) {
		glBindFramebuffer(GL_FRAMEBUFFER, map);
		load_run(&cheap, 0);
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		load_use(&costly, steps);
		KEEPS_STATE(glDrawArrays(GL_TRIANGLES, 0, 3));
		end_frame();
	}
}

TEST(the_price_of_shadows_includes_looking_them_up) {
	ck_assert_str_eq(ask("shadows", 0, SAVING("changes", "name", "no shadows") " > 0.5"), "true");
}

#define SKINNED \
	"#version 110\n#define SHADOW_PASS\nattribute vec4 position; uniform vec4 bones[200]; " \
	"uniform int bone; void main() { gl_Position = position + bones[bone]; }"
#define NEEDS_SHADOWS \
	"#version 110\n#define USE_SHADOWS\n#ifdef USE_SHADOWS\nuniform vec4 bias;\n#endif\nvoid " \
	"main() { gl_FragColor = bias; }"

/* What would make a control costly: a shadow pass with many uniforms, and many flushes of a
 * multisampled target. One shader does not compile without shadows. The program picks the names of
 * its framebuffers itself. */
SCENARIO(awkward) {
	open_gl(SIDE);
	GLuint target = make_target(4 * SIDE, 4 * SIDE, 4);
	GLuint map = make_depth_target();
	GLuint skinned = load_program(GL_VERTEX_SHADER, SKINNED, 0, NULL);
	GLuint fragile = load_program(GL_FRAGMENT_SHADER, NEEDS_SHADOWS, 0, NULL);
	glViewport(0, 0, SIDE, SIDE);
	prepare_loads();
	for (GLuint frame = 0;; frame++) {
		glBindFramebuffer(GL_FRAMEBUFFER, map);
		glUseProgram(skinned);
		for (int i = 0; i < 300; i++) {
			glDrawArrays(GL_TRIANGLES, TRIANGLE_TINY, 3);
		}
		glBindFramebuffer(GL_FRAMEBUFFER, target);
		glUseProgram(fragile);
		for (int i = 0; i < 12; i++) {
			glDrawArrays(GL_TRIANGLES, TRIANGLE_TINY, 3);
			glFlush();
		}
		GLuint own = map + 1 + frame % 4;
		GLint type = GL_NONE;
		glBindFramebufferEXT(GL_FRAMEBUFFER, own);
		glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
		                                      GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &type);
		EXPECT(type == GL_NONE);
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		glDeleteFramebuffers(1, &own);
		load_run(&costly, steps);
		end_frame();
	}
}

TEST(what_a_control_costs_is_no_saving_and_the_program_sees_nothing_of_it) {
	ck_assert_str_eq(ask("awkward", 0,
	                     ".frameMs as $all | [.experiments[] | select(.name | "
	                     "test(\"shadows|multisampling\")) | .savedMs < $all / 2]"),
	                 "[true,true]");
}

/* A limiter that never sleeps. */
SCENARIO(spins) {
	open_gl(SIDE);
	for (int64_t due = 0;; due = clock_now() + COSTLY_NS) {
		glRectf(-1, -1, 1, 1);
		while (clock_now() < due) {
		}
		end_frame();
	}
}

TEST(a_limiter_that_spins_is_no_work_and_gets_no_advice) {
	ck_assert_str_eq(ask("spins", 0, "[" LARGEST_PART ", .changes, any(.items[]; .significant)]"),
	                 "[\"capped\",[],false]");
}

/* Its cost changes from frame to frame. */
SCENARIO(short_play) {
	open_gl(SIDE);
	EXPECT(load_init_draw(&cheap, 0) && load_init_draw(&costly, 1));
	glObjectLabel(GL_PROGRAM, costly.program, -1, "costly");
	for (int frame = 0;; frame++) {
		load_run(&cheap, 0);
		load_run(&costly, 20 + frame % 20 * 4);
		end_frame();
	}
}

TEST(a_short_demo_is_played_again_until_there_is_an_answer) {
	output_of("printf 'fps 60\\n10 mark play\\n200 end\\n' >short.demo");
	ck_assert_str_eq(output_of("glprof why --duration 2 --demo short.demo -o r.gz --json -- $SELF "
	                           "short_play | jq -c '[" LARGEST_PART ", " COSTLIEST
	                           ", .frames.first >= 10, .frames.last <= 200]'"),
	                 "[\"fill\",\"costly\",true,true]");
	ck_assert_str_eq(
	    output_of("glprof summary --json r.gz | jq -c '[.frames >= 180, .experimentFrames > 20]'"),
	    "[true,true]");
}

#ifndef __SANITIZE_ADDRESS__
#define SCRATCH_BLOCKS 100
#define SCRATCH_SIZE (100 << 10)

/* glibc gives its scratch memory back after each frame. The first frame with other pixels leaves a
 * block on top of that, as a driver may. */
SCENARIO(scratch) {
	static void *volatile kept;
	uint32_t usual = 0;
	open_gl(SIDE);
	prepare_loads();
	glClearColor(0.3F, 0.6F, 0.9F, 1);
	for (int frame = 0;; frame++) {
		uint32_t pixel = 0;
		glClear(GL_COLOR_BUFFER_BIT);
		load_use(&cheap, 1);
		glDrawArrays(GL_TRIANGLES, 0, 3);
		glReadPixels(SIDE / 2, SIDE / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
		usual = frame == 0 ? pixel : usual;
		char *volatile blocks[SCRATCH_BLOCKS];
		for (int i = 0; i < SCRATCH_BLOCKS; i++) {
			blocks[i] = malloc(SCRATCH_SIZE);
			for (int at = 0; at < SCRATCH_SIZE; at += 4096) {
				blocks[i][at] = 1;
			}
		}
		if (pixel != usual && kept == NULL) {
			kept = malloc(SCRATCH_SIZE);
		}
		for (int i = 0; i < SCRATCH_BLOCKS; i++) {
			free(blocks[i]);
		}
		end_frame();
	}
}

TEST(the_heap_is_priced_before_other_experiments_can_stop_its_trimming) {
	ck_assert_str_eq(
	    output_of(
	        "glprof why --skip 5 --duration 4 -o r.gz --json -- $SELF scratch | jq -c '[" SAVING(
	            "changes", "name",
	            "no heap trimming") " > 0.4, any(.notes[]; test(\"page faults\"))]'"),
	    "[true,true]");
}
#endif
