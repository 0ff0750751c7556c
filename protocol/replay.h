#ifndef PROTOCOL_REPLAY_H
#define PROTOCOL_REPLAY_H

/* How the command switches libglprof-replay.so on, and what both libraries know of that. */

#include <stdlib.h>

#include "util/text.h"

#define REPLAY_LIBRARY "libglprof-replay.so"

/* The members of struct replay_settings in their order, with a space after each. */
#define REPLAY_VARIABLE "_GLPROF_REPLAY"

/* With --home, the folder that the user database is to give as the user's own. */
#define HOME_VARIABLE "_GLPROF_HOME"
#define CACHE_VARIABLE "_GLPROF_CACHE" /* and the user's real cache folder */

enum replay_input { INPUT_REAL, INPUT_DEMO, INPUT_RECORDED };

/* For `picture_period`: as often as the kind of driver can afford. */
#define PICTURES_BY_DRIVER UINT32_MAX

struct replay_settings {
	uint64_t step_ns; /* 0 leaves the clock and the seeds alone */
	uint64_t seed;
	uint64_t picture_period; /* in frames; 0 for none */
	uint64_t input;
	uint64_t demo; /* a digest of its lines, or 0 */
};

/* Allocates nothing. */
static inline struct replay_settings replay_settings_read(void) {
	struct replay_settings settings = {0};
	uint64_t *members[] = {&settings.step_ns, &settings.seed, &settings.picture_period,
	                       &settings.input, &settings.demo};
	const char *text = or_empty(getenv(REPLAY_VARIABLE));
	for (size_t i = 0; i < LENGTH(members) && text_take_digits(&text, members[i]) > 0; i++) {
		text += *text == ' ';
	}
	return settings;
}

#endif
