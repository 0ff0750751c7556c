#ifndef CLI_SCENES_LOAD_H
#define CLI_SCENES_LOAD_H

/* Draws, dispatches and copies whose cost is in proportion to a number of loop steps. They need a
 * compatibility context: OpenGL 2.0 to draw, 4.3 to dispatch. */

#include <epoxy/gl.h>

#include "util/common.h"

enum load_kind { LOAD_DRAW, LOAD_COMPUTE, LOAD_COPY };

struct load {
	GLuint program;
	GLint steps, side;
	enum load_kind kind;
};

/* The vertex buffer that load_init_draw() binds holds these triangles. */
enum { TRIANGLE_FULL = 0, TRIANGLE_TINY = 3, TRIANGLE_MEDIUM = 6 };

/* Returns 0 if it does not compile. `second` may be NULL. */
GLuint load_program(GLenum first_stage, const char *first, GLenum second_stage, const char *second);

/* Each `variant` has a source of its own. Both return false if the shaders do not compile. */
bool load_init_draw(struct load *load, int variant);
bool load_init_compute(struct load *load);

/* Each step copies a square of that side from the framebuffer to a texture. */
void load_init_copy(struct load *load, int side);

void load_use(const struct load *load, int steps);

/* One full-screen draw, one dispatch, or the copies. */
void load_run(const struct load *load, int steps);

/* The median wall time of load_run() between two glFinish calls. */
int64_t load_time(const struct load *load, int steps);

/* The steps that make load_run() take about that long. */
int load_steps_for(const struct load *load, int64_t ns);

#endif
