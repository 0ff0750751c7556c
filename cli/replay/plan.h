#ifndef CLI_REPLAY_PLAN_H
#define CLI_REPLAY_PLAN_H

/* What a command has been asked to do so that its runs repeat. */

#include "cli/base/command.h"
#include "cli/replay/demo_file.h"
#include "protocol/replay.h"

struct replay_request {
	double fps; /* 0 unless it is given */
	const char *demo, *home;
	struct screen_size screen;
	uint64_t picture_period;
	bool wants_screen; /* a private one if there is no display, even without a fixed step */
	uint32_t mark_key; /* if it is set, a demo is recorded */
};

#define REPLAY_DEFAULTS \
	{ .picture_period = PICTURES_BY_DRIVER }

/* These read into a double, and a struct screen_size. */
const char *option_fps(const struct option_row *row, char *text);
const char *option_screen(const struct option_row *row, char *text);

// clang-format off
#define HOME_OPTION(request) \
	{"home", "DIR", option_text, &(request).home, \
	 "Give each run a fresh copy of DIR as its home folder", 0}
#define PICTURES_OPTION(request) \
	{"pictures", "N", option_count, &(request).picture_period, \
	 "With a fixed step, check the pixels of every Nth frame (default 30 in software,\n" \
	 "      240 on a GPU; 0 for none)", 0}
#define REPLAY_OPTIONS(request) \
	{"fixed-step", "FPS", option_fps, &(request).fps, \
	 "Move the program's clock by one step a frame, and fix its seeds", 0}, \
	{"demo", "FILE", option_text, &(request).demo, \
	 "The same, with that file's input, marks and end", 0}, \
	HOME_OPTION(request), \
	{"screen", "WxH", option_screen, &(request).screen, \
	 "Run it on a private X server of that size (the default for a fixed step\n" \
	 "      without a display)", 0}
// clang-format on

struct replay_plan {
	const struct replay_request *request;
	struct demo demo; /* without a file, it has only a head */
	struct replay_settings settings;
	struct screen_size screen; /* of the private server, if there is to be one */
};

/* Says what is wrong, before any program starts. replay_plan_finish() follows either way. */
bool replay_plan_init(struct replay_plan *plan, const struct replay_request *request);
void replay_plan_finish(struct replay_plan *plan);

/* The first such line of the demo, or NULL. */
const struct demo_line *replay_plan_play_mark(const struct replay_plan *plan);
bool replay_plan_has_end(const struct replay_plan *plan);
bool replay_plan_has_input(const struct replay_plan *plan);

#endif
