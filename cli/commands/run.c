#include "cli/commands/commands.h"
#include "cli/run/series.h"

static struct run_request request = {.repeat = 1, .replay = REPLAY_DEFAULTS};

static int run(int count, char **operands) {
	if (count == 0 || request.repeat == 0) {
		return fail_usage(count == 0 ? "run needs a command" : "--repeat must be at least 1");
	}
	request.command = operands;
	request.tracy.follow |=
	    request.tracy.client != NULL || request.tracy.port != NULL || request.tracy.everywhere;
	return record_runs(&request);
}

static const struct option_row options[] = {
    {"duration", "S", option_seconds, &request.seconds,
     "End the program and its children after S seconds, with a whole report"},
    {"repeat", "N", option_count, &request.repeat,
     "Run it N times, into a folder; stop at the first failure"},
    REPLAY_OPTIONS(request.replay),
    PICTURES_OPTION(request.replay),
    {"cpu", NULL, option_flag, &request.cpu, "Also sample the stacks of its threads"},
    {"no-vsync", NULL, option_flag, &request.no_vsync,
     "Set the drivers' switches that lift the cap on the frame rate"},
    {"tracy", NULL, option_flag, &request.tracy.follow, "Show it live in a Tracy viewer"},
    PLAYBACK_OPTIONS(request.tracy),
    {0},
};

const struct command run_command = {
    "run",
    "Profile a program, and print the summary",
    "-- COMMAND [ARGUMENT...]",
    options,
    "Exits with the program's status; 125 if glprof itself fails, 126 or 127 if it cannot start "
    "it.\n",
    run,
    .starts_programs = true,
    .takes_command = true,
    .settings = request.settings,
};
