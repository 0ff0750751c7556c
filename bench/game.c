/* A scene that behaves like a game: hundreds of draws whose number, order and size change from
 * frame to frame, and two heavy materials that are rarely drawn. Prints one JSON object.
 *
 *   game SEED FRAMES play     draws the frames, and prints each material's calls and vertices
 *   game SEED FRAMES truth    also prints each material's time: that of drawing it alone, for many
 *                             frames at once, by the wall clock between two glFinish calls */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/scenes/headless.h"
#include "cli/scenes/load.h"
#include "util/clock.h"

#define MATERIALS 24
#define RARE_MATERIALS 2
#define MAX_DRAWS 1024
/* For the truth. A GPU needs many, so that starting and finishing take no time that matters. */
#define FRAMES_AT_ONCE 300
#define FRAMES_AT_ONCE_IN_SOFTWARE 20
#define FRAMES_AHEAD 2

struct material {
	GLuint program;
	GLint place;
	double popularity, size, phase;
	uint64_t calls, vertices;
	int64_t ns;
};

struct draw {
	int material, strips;
	float x, y, size;
};

struct frame {
	struct draw draws[MAX_DRAWS];
	int count;
};

static struct material materials[MATERIALS];
static unsigned short state[3];
static bool software;

static double between(double low, double high) {
	return low + (high - low) * erand48(state);
}

/* A square in `strips` strips, each of two triangles. */
static const char vertex_source[] =
    "#version 330\n"
    "uniform vec4 place; out vec2 at;\n"
    "void main() {\n"
    "  int corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexID % 6];\n"
    "  at = vec2(corner & 1, (gl_VertexID / 6 + corner / 2) / place.w);\n"
    "  gl_Position = vec4((place.xy + at * place.z) * 2 - 1, 0, 1);\n"
    "}\n";

static bool make_material(int index) {
	struct material *material = &materials[index];
	bool rare = index < RARE_MATERIALS;
	char source[512];
	snprintf(source, sizeof(source),
	         "#version 330\nin vec2 at; out vec4 colour; uniform int steps = %d;\n"
	         "void main() {\n  vec2 v = at;\n"
	         "  for (int i = 0; i < steps; i++) v = fract(v.yx * v + %d.37);\n"
	         "  colour = vec4(v, 0, 0.5);\n}\n",
	         (int)(rare ? between(80, 160) : exp(between(0, 3))), index);
	material->program = load_program(GL_VERTEX_SHADER, vertex_source, GL_FRAGMENT_SHADER, source);
	if (material->program == 0) {
		return false;
	}
	material->place = glGetUniformLocation(material->program, "place");
	material->popularity = rare ? between(0.02, 0.05) : exp(between(-2.5, 1));
	material->size = rare ? 1 : between(0.08, 0.3);
	material->phase = between(0, 2 * M_PI);
	snprintf(source, sizeof(source), "material %d", index);
	glObjectLabel(GL_PROGRAM, material->program, -1, source);
	return true;
}

static void add_draw(struct frame *frame, int material) {
	float size = (float)fmin(materials[material].size * between(0.5, 1.5), 1);
	frame->draws[frame->count++] =
	    (struct draw){material, (int)between(1, 9), (float)between(0, 1 - size),
	                  (float)between(0, 1 - size), size};
}

/* Materials come into view and leave it again, as when a camera moves. */
static void invent_frame(struct frame *frame, long number) {
	double limits[MATERIALS] = {0};
	for (int i = RARE_MATERIALS; i < MATERIALS; i++) {
		limits[i] = limits[i - 1] + materials[i].popularity *
		                                (1 + 0.9 * sin((double)number / 40 + materials[i].phase));
	}
	double wanted = between(0.8, 1.2) * (330 + 110 * sin((double)number / 65));
	for (frame->count = 0; frame->count < wanted;) {
		int material = RARE_MATERIALS;
		for (double pick = between(0, limits[MATERIALS - 1]); limits[material] < pick;) {
			material++;
		}
		for (int run = (int)between(1, 5); run > 0; run--) {
			add_draw(frame, material);
		}
	}
	for (int i = 0; i < RARE_MATERIALS; i++) {
		if (between(0, 1) < materials[i].popularity) {
			add_draw(frame, i);
			struct draw *other = &frame->draws[(int)between(0, frame->count)];
			struct draw moved = *other;
			*other = frame->draws[frame->count - 1];
			frame->draws[frame->count - 1] = moved;
		}
	}
}

/* Draws one material, or with -1 all. */
static void render(const struct frame *frame, int only) {
	int current = -1;
	for (const struct draw *draw = frame->draws; draw < frame->draws + frame->count; draw++) {
		struct material *material = &materials[draw->material];
		if (only >= 0 && draw->material != only) {
			continue;
		}
		if (draw->material != current) {
			current = draw->material;
			glUseProgram(material->program);
		}
		glUniform4f(material->place, draw->x, draw->y, draw->size, (float)draw->strips);
		glDrawArrays(GL_TRIANGLES, 0, 6 * draw->strips);
		material->calls++;
		material->vertices += 6 * (uint64_t)draw->strips;
	}
}

static void play(const struct headless *headless, long frames) {
	static struct frame frame;
	GLsync fences[FRAMES_AHEAD] = {0};
	for (long number = 0; number < frames; number++) {
		GLsync *fence = &fences[number % FRAMES_AHEAD];
		invent_frame(&frame, number);
		glClear(GL_COLOR_BUFFER_BIT);
		render(&frame, -1);
		if (*fence != NULL) {
			glClientWaitSync(*fence, 0, GL_TIMEOUT_IGNORED);
			glDeleteSync(*fence);
		}
		*fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
		glFlush();
		eglSwapBuffers(headless->display, headless->surface);
	}
	glFinish();
}

/* The materials take turns, so that a change in the machine's speed affects all alike. */
static void find_truth(long frames) {
	static struct frame batch[FRAMES_AT_ONCE];
	long most = software ? FRAMES_AT_ONCE_IN_SOFTWARE : FRAMES_AT_ONCE;
	for (long first = 0; first < frames; first += most) {
		long count = (long)min64(most, frames - first);
		for (long i = 0; i < count; i++) {
			invent_frame(&batch[i], first + i);
		}
		for (int material = 0; material < MATERIALS; material++) {
			int64_t start = clock_now();
			for (long i = 0; i < count; i++) {
				render(&batch[i], material);
			}
			glFinish();
			materials[material].ns += clock_now() - start;
		}
	}
}

/* Has the driver compile every program, in a frame of its own. */
static void warm_up(const struct headless *headless) {
	for (int i = 0; i < MATERIALS; i++) {
		glUseProgram(materials[i].program);
		glUniform4f(materials[i].place, 0, 0, 0.05F, 1);
		glDrawArrays(GL_TRIANGLES, 0, 6);
	}
	glFinish();
	eglSwapBuffers(headless->display, headless->surface);
}

static void print_materials(double frame_ms) {
	printf("{\"frameMs\": %f, \"materials\": {", frame_ms);
	for (int i = 0; i < MATERIALS; i++) {
		printf("%s\"material %d\": {\"calls\": %llu, \"vertices\": %llu, \"ms\": %f}",
		       i > 0 ? ", " : "", i, (unsigned long long)materials[i].calls,
		       (unsigned long long)materials[i].vertices, to_ms(materials[i].ns));
	}
	puts("}}");
}

static bool open_scene(struct headless *headless) {
	if (headless_open(headless, 256, EGL_OPENGL_API, NULL) != NULL) {
		return false;
	}
	/* A GPU needs far more pixels before one draw keeps all of it busy. */
	software = strstr((const char *)glGetString(GL_RENDERER), "pipe") != NULL;
	if (!software) {
		headless_close(headless);
	}
	bool ok = software || headless_open(headless, 2048, EGL_OPENGL_API, NULL) == NULL;
	for (int i = 0; ok && i < MATERIALS; i++) {
		ok = epoxy_gl_version() >= 43 && make_material(i);
	}
	return ok;
}

int main(int argc, char **argv) {
	long frames = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
	if (frames <= 0 || (strcmp(argv[3], "play") != 0 && strcmp(argv[3], "truth") != 0)) {
		fputs("usage: game SEED FRAMES play|truth\n", stderr);
		return 2;
	}
	state[2] = (unsigned short)strtol(argv[1], NULL, 10);
	struct headless headless;
	if (!open_scene(&headless)) {
		fputs("game: needs OpenGL 4.3 through EGL\n", stderr);
		return 1;
	}
	glEnable(GL_BLEND);
	glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
	warm_up(&headless);
	int64_t start = clock_now();
	if (strcmp(argv[3], "play") == 0) {
		play(&headless, frames);
	} else {
		find_truth(frames);
	}
	print_materials(to_ms(clock_now() - start) / (double)frames);
	headless_close(&headless);
	return 0;
}
