/* Off-screen scenes that are each limited by one thing, for `glprof why`. They run until ended.
 *
 *   limited fill|geometry|lists|compute|copies|driver|program|capped|idle-gpu|sum
 *
 * Each takes about 8 ms a frame. "lists" is geometry in display lists. "idle-gpu" is "program" with
 * many tiny items. "sum" has three shaders whose costs add up; it first prints what each takes
 * alone, as JSON. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/scenes/headless.h"
#include "cli/scenes/load.h"
#include "report/format/frame.h"
#include "util/clock.h"

#define SURFACE_SIZE 256
#define HEAVY_NS (8 * NS_PER_MS)
#define MESH_VERTICES 30000
#define SHADERS 3
#define TINY_ITEMS 24
#define TEXTURE_SIDE 512

static struct load draws[TINY_ITEMS], compute;
static int steps;
static GLuint list;

static void fill(int amount) {
	load_run(&draws[0], amount);
}

/* Triangles with no area. */
static void geometry(int amount) {
	load_use(&draws[0], 1);
	glDrawArraysInstanced(GL_TRIANGLES, 0, MESH_VERTICES, amount);
}

static void lists(int amount) {
	glUseProgram(0);
	for (int i = 0; i < amount; i++) {
		glCallList(list);
	}
}

static void dispatch(int amount) {
	load_run(&compute, amount);
}

static void copies(int amount) {
	for (int i = 0; i < amount; i++) {
		glGenerateMipmap(GL_TEXTURE_2D);
	}
}

static void driver(int amount) {
	for (int i = 0; i < amount; i++) {
		load_use(&draws[i % SHADERS], i % 2);
		glDrawArrays(GL_TRIANGLES, TRIANGLE_TINY, 3);
	}
}

static void program(int amount) {
	for (volatile int64_t i = 0; i < amount * INT64_C(1000); i++) {
	}
}

static void idle_gpu(int amount) {
	program(amount);
	for (int i = 0; i < TINY_ITEMS; i++) {
		load_use(&draws[i], 1);
		glDrawArrays(GL_TRIANGLES, TRIANGLE_TINY, 3);
	}
}

static void capped(int amount) {
	(void)amount;
	clock_sleep(HEAVY_NS - clock_now() % HEAVY_NS);
}

static void sum(int amount) {
	for (int i = 0; i < SHADERS; i++) {
		load_run(&draws[i], (amount << i) / 4);
	}
}

static void bind_mesh(void) {
	static const GLfloat zeros[2 * MESH_VERTICES];
	GLuint buffer;
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_ARRAY_BUFFER, buffer);
	glBufferData(GL_ARRAY_BUFFER, sizeof(zeros), zeros, GL_STATIC_DRAW);
	glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
	glEnable(GL_LIGHTING);
	glNewList(list = glGenLists(1), GL_COMPILE);
	glBegin(GL_TRIANGLES);
	for (int i = 0; i < MESH_VERTICES; i++) {
		glVertex3f(0, 0, (float)i / MESH_VERTICES);
	}
	glEnd();
	glEndList();
}

static int64_t best_time(void (*part)(int), int amount) {
	int64_t best_ns = INT64_MAX;
	for (int i = 0; i < 3; i++) {
		int64_t began = clock_now();
		part(amount);
		glFinish();
		best_ns = min64(best_ns, clock_now() - began);
	}
	return best_ns;
}

static int amount_for(void (*part)(int)) {
	int amount = 1;
	int64_t ns;
	while ((ns = best_time(part, amount)) < HEAVY_NS / 2) {
		amount *= 2;
	}
	return (int)max64(amount * HEAVY_NS / ns, 1);
}

static void print_truth(void) {
	for (int i = 0; i < SHADERS; i++) {
		printf("%s%f", i == 0 ? "{\"aloneMs\": [" : ", ",
		       to_ms(load_time(&draws[i], (steps << i) / 4)));
	}
	puts("]}");
	fflush(stdout);
}

int main(int argc, char **argv) {
	static const char *const names[] = {"fill",   "geometry", "lists",  "compute",  "copies",
	                                    "driver", "program",  "capped", "idle-gpu", "sum"};
	static void (*const parts[])(int) = {fill,   geometry, lists,  dispatch, copies,
	                                     driver, program,  capped, idle_gpu, sum};
	int index = argc == 2 ? name_index(names, LENGTH(names), argv[1], strlen(argv[1])) : -1;
	struct headless headless;
	if (index < 0 || headless_open(&headless, SURFACE_SIZE, EGL_OPENGL_API, NULL) != NULL ||
	    !load_init_compute(&compute)) {
		fputs("usage: limited "
		      "fill|geometry|lists|compute|copies|driver|program|capped|idle-gpu|sum; it needs "
		      "OpenGL 4.3\n",
		      stderr);
		return 2;
	}
	void (*part)(int) = parts[index];
	for (int i = 0; i < (part == idle_gpu ? TINY_ITEMS : SHADERS); i++) {
		load_init_draw(&draws[i], i);
	}
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIDE, TEXTURE_SIDE, 0, GL_RGBA,
	             GL_UNSIGNED_BYTE, NULL);
	if (part == geometry || part == lists) {
		bind_mesh();
	}
	steps = part == capped ? 1 : amount_for(part);
	if (part == sum) {
		print_truth();
	}
	for (;;) {
		glClear(GL_COLOR_BUFFER_BIT);
		if (part != sum && part != idle_gpu) {
			load_run(&draws[1], 0);
		}
		part(steps);
		glFlush();
		eglSwapBuffers(headless.display, headless.surface);
	}
}
