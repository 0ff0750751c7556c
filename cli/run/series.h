#ifndef CLI_RUN_SERIES_H
#define CLI_RUN_SERIES_H

/* `glprof run` and `glprof record`: records a program once or several times, and prints the
 * summary. */

#include "cli/replay/plan.h"
#include "cli/tracy/playback.h"

struct run_request {
	const char *settings[SETTING_COUNT]; /* as the options gave them, or NULL */
	uint64_t repeat;
	double seconds;
	bool no_vsync, cpu;
	struct playback_options tracy; /* `follow` switches it on */
	struct replay_request replay;
	const char *demo_path; /* that is to be recorded; there is then a report only if one is named */
	char **command;
};

/* Returns the exit status. */
int record_runs(const struct run_request *request);

#endif
