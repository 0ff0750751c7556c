#include "cli/commands/commands.h"
#include "cli/tracy/playback.h"

static bool read_option(void *data, int option) {
	struct playback_options *playback = data;
	if (option == 'f') {
		playback->follow = true;
		return true;
	}
	return playback_option(playback, option);
}

static int run(const struct command *command, int argc, char **argv) {
	static const struct option options[] = {
	    {"follow", no_argument, NULL, 'f'}, PLAYBACK_OPTIONS, {0}};
	struct playback_options playback = {0};
	int option = read_options(command, argc, argv, "", options, read_option, &playback);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	return argc - optind == 1 ? playback_file(&playback, argv[optind])
	                          : fail_usage(command, "tracy takes one report");
}

const struct command tracy_command = {
    "tracy",
    "Play a report to a Tracy viewer",
    "[--follow] [OPTION...] FILE",
    "  --follow             Keep playing while the report grows\n" PLAYBACK_HELP,
    run,
};
