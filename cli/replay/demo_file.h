#ifndef CLI_REPLAY_DEMO_FILE_H
#define CLI_REPLAY_DEMO_FILE_H

/* A demo as text. docs/demos.md gives the format. */

#include <stdio.h>

#include "protocol/demo.h"
#include "util/buffer.h"

#define DEFAULT_SEED 1
#define DEFAULT_PATIENCE_S 3
#define RECORDED_PATIENCE_S 60 /* a recording says when input comes without a swap */
#define MAX_FPS 10000
#define FPS_EXPECTED "frames a second, from 1 to 10000"
#define MAX_SCREEN_SIDE 8192

struct screen_size {
	uint32_t width, height; /* 0 if it is not given */
};

struct demo_entry {
	struct demo_line line;
	uint32_t source; /* the number of its line in the file */
	uint32_t rank;   /* within its frame */
};

/* All zero is empty. */
struct demo {
	double fps;
	uint64_t seed;
	uint32_t patience_s;
	struct screen_size screen;
	ARRAY(struct demo_entry) entries; /* in the order in which they take effect */
	ARRAY(char *) marks;
};

extern const char *const demo_action_names[DEMO_ACTION_COUNT];

/* Says what is wrong, by line and cause. demo_finish() follows either way. */
bool demo_read(struct demo *demo, const char *path);
void demo_finish(struct demo *demo);

/* Returns 0 for a name that no key has. */
uint32_t key_from_name(const char *name);
void key_add_name(struct buffer *out, uint32_t symbol);

/* Writes the head from `demo`, and the lines from a recording. */
void demo_write(FILE *out, const struct demo *demo, const struct demo_script *script,
                const char *program);

#endif
