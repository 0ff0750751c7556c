#include "cli/commands/commands.h"
#include "cli/tracy/playback.h"

static struct playback_options playback;

static int run(int count, char **operands) {
	return count == 1 ? playback_file(&playback, operands[0])
	                  : fail_usage("tracy takes one report");
}

static const struct option_row options[] = {
    {"follow", NULL, option_flag, &playback.follow, "Keep playing while the report grows"},
    PLAYBACK_OPTIONS(playback),
    {0},
};

const struct command tracy_command = {"tracy", "Play a report to a Tracy viewer", "FILE", options,
                                      .run = run};
