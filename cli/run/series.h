#ifndef CLI_RUN_SERIES_H
#define CLI_RUN_SERIES_H

/* `glprof run`: records a program once or several times, and prints the summary. */

#include "cli/tracy/playback.h"

struct run_request {
	const char *settings[SETTING_COUNT]; /* as the options gave them, or NULL */
	uint64_t repeat;
	double seconds;
	bool no_vsync, cpu;
	struct playback_options tracy; /* `follow` switches it on */
	char **command;
};

/* Returns the exit status. */
int record_runs(const struct run_request *request);

#endif
