/* Off-screen scenes of known shape, for the benchmarks and the tests. Prints one JSON object.
 *
 *   scene calibrate                    finds the steps that suit this renderer
 *   scene NAME STEPS LENGTH [MODE]
 *
 * LENGTH is frames (300), or seconds after a warm-up (0.5s).
 * MODE "pairs" or "frame-pairs" takes bare timestamps around every call or every run: the least
 * that any profiler must spend. "wall" brackets each part of the frame with glFinish. */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/shapes.h"
#include "cli/scenes/headless.h"
#include "util/clock.h"

#define SURFACE_SIZE 256
#define WARM_UP_FRAMES 12
#define LEAST_FRAMES 3

static void (*end_frame_in_turns)(void (*finish)(void)); /* see turns.c */

static void render(const struct headless *headless, shape *draw) {
	int slot = (int)(scene.frame % STAMP_FRAMES);
	for (int i = 0; i < scene.stamps[slot]; i++) {
		GLuint64 result;
		glGetQueryObjectui64v(scene.queries[slot][i], GL_QUERY_RESULT, &result);
	}
	scene.stamps[slot] = scene.part = 0;
	draw();
	glFlush(); /* as a window's swap would; a pbuffer's does nothing */
	eglSwapBuffers(headless->display, headless->surface);
	scene.frame++;
	if (end_frame_in_turns != NULL) {
		end_frame_in_turns(glFinish);
	}
}

/* Returns the milliseconds a frame. */
static double time_frames(const struct headless *headless, shape *draw, long frames) {
	glFinish();
	int64_t start = clock_now();
	for (long i = 0; i < frames; i++) {
		render(headless, draw);
	}
	glFinish();
	return to_ms(clock_now() - start) / (double)frames;
}

/* A length is turned into frames beforehand: nothing holds a pbuffer's frames back, so the clock
 * would say little of how much work is queued. */
static long frames_in(int64_t ns, double frame_ms) {
	return (long)max64((int64_t)(to_ms(ns) / frame_ms), LEAST_FRAMES);
}

static void play(const struct headless *headless, shape *draw, const char *length) {
	char *unit;
	double amount = strtod(length, &unit);
	int64_t ns = *unit != '\0' ? (int64_t)(amount * 1e9) : 0;
	int64_t deadline = clock_now() + NS_PER_S / 2;
	double guess_ms = 1;
	while (ns > 0 && scene.frame < WARM_UP_FRAMES && (scene.frame < 2 || clock_now() < deadline)) {
		guess_ms = time_frames(headless, draw, 1);
	}
	long warm_up = scene.frame;
	double frame_ms = time_frames(headless, draw, ns > 0 ? frames_in(ns, guess_ms) : (long)amount);
	printf("{\"frameMs\": %f, \"warmUp\": %ld, \"wallMs\": [", frame_ms, warm_up);
	for (int part = 0; part < scene.parts; part++) {
		printf("%s%f", part > 0 ? ", " : "",
		       to_ms(small_median(scene.walls[part], (size_t)min64(scene.frame, MAX_WALL_FRAMES))));
	}
	puts("]}");
}

int main(int argc, char **argv) {
	static const char *const modes[] = {"plain", "pairs", "frame-pairs", "wall"};
	shape *draw = argc >= 4 ? shape_find(argv[1]) : NULL;
	for (size_t i = 0; argc == 5 && i < LENGTH(modes); i++) {
		scene.mode = strcmp(argv[4], modes[i]) == 0 ? (enum mode)i : scene.mode;
	}
	if (draw == NULL && !(argc == 2 && strcmp(argv[1], "calibrate") == 0)) {
		fputs("usage: scene calibrate | scene NAME STEPS[,COMPUTE_STEPS] LENGTH [MODE]\n", stderr);
		return 2;
	}
	end_frame_in_turns = dlsym(RTLD_DEFAULT, "turns_end_frame");
	struct headless headless;
	const char *problem = headless_open(&headless, SURFACE_SIZE, EGL_OPENGL_API, NULL);
	if (problem != NULL || epoxy_gl_version() < 43 || !shapes_prepare()) {
		fprintf(stderr, "scene: %s\n", problem != NULL ? problem : "needs OpenGL 4.3");
		return 1;
	}
	if (draw == NULL) {
		const char *renderer = (const char *)glGetString(GL_RENDERER);
		int64_t heavy_ns = strstr(renderer, "pipe") != NULL ? 3 * NS_PER_MS : 100 * NS_PER_US;
		printf("{\"renderer\": \"%s\", \"version\": \"%s\", \"steps\": \"%d,%d\"}\n", renderer,
		       (const char *)glGetString(GL_VERSION), load_steps_for(&scene.draws[0], heavy_ns),
		       load_steps_for(&scene.compute, heavy_ns));
	} else {
		char *rest;
		scene.steps = (int)strtol(argv[2], &rest, 10);
		scene.compute_steps = *rest == ',' ? (int)strtol(rest + 1, NULL, 10) : scene.steps;
		play(&headless, draw, argv[3]);
	}
	headless_close(&headless);
	return 0;
}
