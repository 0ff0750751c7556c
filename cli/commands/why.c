#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/files/content.h"
#include "cli/why/session.h"

/* The frames are altered, so their pixels are not checked. */
static struct why_request request = {.replay.picture_period = 0};

static int run(int count, char **operands) {
	static char name[48];
	snprintf(name, sizeof(name), "glprof-why-%d.jsonl.gz", getpid());
	request.path = request.path != NULL ? request.path : name;
	request.command = operands;
	return count > 0 ? why_run(&request) : fail_usage("why needs a command");
}

static const struct option_row options[] = {
    {"duration", "S", option_seconds, &request.seconds,
     "Experiment for at most S seconds (default 15, more for a slow program)"},
    {"skip", "N", option_skip, &request.warm_up,
     "Begin after N frames, a time such as 30s, or a mark (default 2s, or a demo's play)"},
    REPLAY_OPTIONS(request.replay),
    {"json", NULL, option_flag, &request.json, "Print JSON"},
    {"no-content", NULL, option_flag, &request.no_content, CONTENT_HELP},
    {"output", "REPORT", option_text, &request.path,
     "The report, with its pictures (default glprof-why-PID.jsonl.gz)", 'o'},
    {0},
};

const struct command why_command = {
    "why",
    "Experiment on a running program, and say what would make it faster",
    "-- COMMAND [ARGUMENT...]",
    options,
    "It leaves out parts of randomly chosen frames, and ends the program when it has its "
    "answer.\nExits as run does.\n",
    run,
    .starts_programs = true,
    .takes_command = true,
};
