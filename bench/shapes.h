#ifndef BENCH_SHAPES_H
#define BENCH_SHAPES_H

/* What each scene draws in a frame. */

#include "cli/scenes/load.h"

#define VARIANTS 3
#define STAMP_FRAMES 8
#define STAMPS_A_FRAME 10240
#define MAX_PARTS 8
#define MAX_WALL_FRAMES 256

enum mode { MODE_PLAIN, MODE_PAIRS, MODE_FRAME_PAIRS, MODE_WALL };

struct scene {
	enum mode mode;
	int steps, compute_steps;
	long frame;
	struct load draws[VARIANTS], compute;
	GLuint textures[2];
	GLuint queries[STAMP_FRAMES][STAMPS_A_FRAME];
	int stamps[STAMP_FRAMES];
	int64_t walls[MAX_PARTS][MAX_WALL_FRAMES], part_start;
	int part, parts;
};

extern struct scene scene;

typedef void shape(void);

/* Returns NULL for an unknown name. */
shape *shape_find(const char *name);

/* Makes the scenes' objects. Returns false if a shader does not compile. */
bool shapes_prepare(void);

#endif
