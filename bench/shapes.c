#include "bench/shapes.h"

#include <epoxy/egl.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

#define HIDDEN_AT 1234

struct scene scene;

static void stamp_if(enum mode mode) {
	if (scene.mode == mode) {
		int slot = (int)(scene.frame % STAMP_FRAMES);
		glQueryCounter(scene.queries[slot][scene.stamps[slot]++], GL_TIMESTAMP);
	}
}

static void begin_part(void) {
	stamp_if(MODE_FRAME_PAIRS);
	if (scene.mode == MODE_WALL) {
		glFinish();
		scene.part_start = clock_now();
	}
}

static void end_part(void) {
	stamp_if(MODE_FRAME_PAIRS);
	if (scene.mode == MODE_WALL) {
		glFinish();
		scene.walls[scene.part++][scene.frame % MAX_WALL_FRAMES] = clock_now() - scene.part_start;
		scene.parts = scene.part;
	}
}

#define CALL(call) (stamp_if(MODE_PAIRS), (call), stamp_if(MODE_PAIRS))

static void clear(void) {
	begin_part();
	CALL(glClear(GL_COLOR_BUFFER_BIT));
	end_part();
}

static inline void draw_many(int count, int triangle, int steps, bool switching) {
	load_use(&scene.draws[1], steps);
	load_use(&scene.draws[0], steps);
	begin_part();
	for (int i = 0; i < count; i++) {
		if (switching) {
			glUseProgram(scene.draws[i & 1].program);
			glBindTexture(GL_TEXTURE_2D, scene.textures[i >> 1 & 1]);
		}
		CALL(glDrawArrays(GL_TRIANGLES, triangle, 3));
	}
	end_part();
}

static void run_part(const struct load *load, int steps) {
	begin_part();
	CALL(load_run(load, steps));
	end_part();
}

static void tiny(void) {
	clear();
	draw_many(5000, TRIANGLE_TINY, 1, false);
}

static void tiny_switching(void) {
	clear();
	draw_many(5000, TRIANGLE_TINY, 1, true);
}

static void medium(void) {
	clear();
	draw_many(1000, TRIANGLE_MEDIUM, scene.steps / 64 + 1, false);
}

static void medium_switching(void) {
	clear();
	draw_many(1000, TRIANGLE_MEDIUM, scene.steps / 64 + 1, true);
}

static void heavy(void) {
	clear();
	draw_many(100, TRIANGLE_FULL, scene.steps, false);
}

static void mixed(void) {
	clear();
	for (int pass = 0; pass < 2; pass++) {
		run_part(&scene.compute, 4 * scene.compute_steps);
		CALL(glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT));
		draw_many(10, TRIANGLE_FULL, scene.steps, false);
	}
}

static void immediate(void) {
	clear();
	glUseProgram(0);
	begin_part();
	for (int i = 0; i < 2000; i++) {
		float x = (float)(i % 50) / 25 - 1;
		float y = (float)(i - i % 50) / 1000 - 1;
		stamp_if(MODE_PAIRS);
		glBegin(GL_TRIANGLES);
		glVertex2f(x, y);
		glVertex2f(x + 0.04F, y);
		glVertex2f(x, y + 0.04F);
		glEnd();
		stamp_if(MODE_PAIRS);
	}
	end_part();
}

/* Small fixed-function draws from an array in the program's memory, with `between` before each. */
static void draw_fixed(int count, void (*between)(int index)) {
	static const float corners[] = {0, 0, 0.03F, 0, 0, 0.03F};
	clear();
	glUseProgram(0);
	glBindBuffer(GL_ARRAY_BUFFER, 0);
	glDisableVertexAttribArray(0);
	glEnableClientState(GL_VERTEX_ARRAY);
	glVertexPointer(2, GL_FLOAT, 0, corners);
	begin_part();
	for (int i = 0; i < count; i++) {
		between(i);
		CALL(glDrawArrays(GL_TRIANGLES, 0, 3));
	}
	end_part();
}

static void change_colour(int index) {
	glColor3f((float)index / 512, 0.5F, 0.5F);
}

static void upload_texel(int index) {
	glTexSubImage2D(GL_TEXTURE_2D, 0, index % 4, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &index);
}

static void compile_list(int index) {
	glNewList(1, GL_COMPILE);
	change_colour(index);
	glEndList();
}

static void small_fixed(void) {
	draw_fixed(400, change_colour);
}

static void uploads(void) {
	draw_fixed(500, upload_texel);
	glFinish();
}

static void lists(void) {
	draw_fixed(500, compile_list);
	glFinish();
}

/* Three draws and three dispatches, weighing 1:3:9. */
static void weights(void) {
	for (int weight = 1; weight <= 9; weight *= 3) {
		run_part(&scene.draws[0], 4 * weight * scene.steps);
	}
	for (int weight = 1; weight <= 9; weight *= 3) {
		run_part(&scene.compute, 4 * weight * scene.compute_steps);
	}
}

static void sleeper(void) {
	run_part(&scene.draws[0], scene.steps);
	clock_sleep(30 * NS_PER_MS);
	run_part(&scene.draws[0], scene.steps);
}

/* One heavy draw among 2,000 tiny ones. */
static void hidden(void) {
	clear();
	draw_many(HIDDEN_AT, TRIANGLE_TINY, 1, false);
	run_part(&scene.draws[2], 2 * scene.steps);
	draw_many(2000 - HIDDEN_AT, TRIANGLE_TINY, 1, false);
}

/* Three shaders take turns; the last costs as much as the others together, twice over.
 * SCENE_SLOWDOWN makes its draws that many percent slower. */
static void shaders(void) {
	const char *slowdown = getenv("SCENE_SLOWDOWN");
	int percent = 100 + (slowdown != NULL ? (int)strtol(slowdown, NULL, 10) : 0);
	clear();
	for (int i = 0; i < 4 * VARIANTS; i++) {
		int variant = i % VARIANTS;
		CALL(load_run(&scene.draws[variant],
		              variant == 2 ? 4 * scene.steps * percent / 100 : scene.steps));
	}
	glFinish(); /* else frames would queue up, and their times say nothing */
}

static const struct {
	const char *name;
	void (*draw)(void);
} scenes[] = {
    {"tiny", tiny},           {"tiny-switching", tiny_switching},
    {"medium", medium},       {"medium-switching", medium_switching},
    {"heavy", heavy},         {"mixed", mixed},
    {"immediate", immediate}, {"weights", weights},
    {"sleep", sleeper},       {"hidden", hidden},
    {"shaders", shaders},     {"small-fixed", small_fixed},
    {"uploads", uploads},     {"lists", lists},
};

shape *shape_find(const char *name) {
	for (size_t i = 0; i < LENGTH(scenes); i++) {
		if (strcmp(name, scenes[i].name) == 0) {
			return scenes[i].draw;
		}
	}
	return NULL;
}

/* libepoxy wraps glBegin and glEnd in a lock, which would hide what glprof adds. */
static void unwrap_blocks(void) {
	epoxy_glBegin = (PFNGLBEGINPROC)eglGetProcAddress("glBegin");
	epoxy_glVertex2f = (PFNGLVERTEX2FPROC)eglGetProcAddress("glVertex2f");
	epoxy_glEnd = (PFNGLENDPROC)eglGetProcAddress("glEnd");
}

/* The programs are made in an order that depends on the process, so their names differ. */
bool shapes_prepare(void) {
	int first = (int)(clock_now() / NS_PER_US % VARIANTS);
	bool ok = load_init_compute(&scene.compute);
	for (int i = 0; i < VARIANTS; i++) {
		int variant = (first + i) % VARIANTS;
		ok &= load_init_draw(&scene.draws[variant], variant);
		glObjectLabel(GL_PROGRAM, scene.draws[variant].program, -1,
		              (const char *[]){"light", "other", "heavy"}[variant]);
	}
	unwrap_blocks();
	glGenTextures(2, scene.textures);
	for (int i = 0; i < 2; i++) {
		glBindTexture(GL_TEXTURE_2D, scene.textures[i]);
		glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 4, 4);
	}
	if (scene.mode == MODE_PAIRS || scene.mode == MODE_FRAME_PAIRS) {
		glGenQueries(STAMP_FRAMES * STAMPS_A_FRAME, &scene.queries[0][0]);
	}
	return ok;
}
