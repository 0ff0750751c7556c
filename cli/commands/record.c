#include "cli/commands/commands.h"
#include "cli/run/series.h"

#define DEFAULT_FPS 60
#define DEFAULT_MARK_KEY "F12"

static struct run_request request = {.repeat = 1, .replay = REPLAY_DEFAULTS};

static const char *option_key(const struct option_row *row, char *text) {
	return (*(uint32_t *)row->target = key_from_name(text)) != 0
	           ? NULL
	           : "an X keysym name, such as F9 or Pause";
}

static int run(int count, char **operands) {
	if (count == 0 || request.demo_path == NULL) {
		return fail_usage(count == 0 ? "record needs a command" : "record needs -o FILE");
	}
	struct replay_request *replay = &request.replay;
	replay->fps = replay->fps != 0 ? replay->fps : DEFAULT_FPS;
	replay->mark_key = replay->mark_key != 0 ? replay->mark_key : key_from_name(DEFAULT_MARK_KEY);
	replay->picture_period = request.settings[SETTING_OUTPUT] != NULL ? replay->picture_period : 0;
	request.command = operands;
	return record_runs(&request);
}

static const struct option_row options[] = {
    {"output", "FILE", option_text, &request.demo_path, "The demo", 'o'},
    {"fixed-step", "FPS", option_fps, &request.replay.fps,
     "Frames for each second of the program's clock (default 60)"},
    HOME_OPTION(request.replay),
    {"mark-key", "KEY", option_key, &request.replay.mark_key,
     "The key that marks the start of play, and that the program does not get (default F12)"},
    {"duration", "S", option_seconds, &request.seconds, "End the program after S seconds"},
    {"report", "REPORT", option_text, &request.settings[SETTING_OUTPUT],
     "Also write a report, against which replays can be checked"},
    PICTURES_OPTION(request.replay),
    {0},
};

const struct command record_command = {
    "record",
    "Play a program, and write your input as a demo that repeats it",
    "-o FILE -- COMMAND [ARGUMENT...]",
    options,
    "Replay it with glprof run --demo FILE. Exits as run does.\n",
    run,
    .starts_programs = true,
    .takes_command = true,
};
