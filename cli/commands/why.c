#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/files/content.h"
#include "cli/process/remote.h"
#include "cli/why/request.h"

/* The frames are altered, so their pixels are not checked. */
static struct why_request request = {.replay.picture_period = 0};

static int run(int count, char **operands) {
	static char name[48];
	snprintf(name, sizeof(name), "glprof-why-%d.jsonl.gz", getpid());
	request.path = request.path != NULL ? request.path : name;
	pid_t pid;
	if (count == 0) {
		return fail_usage("why needs a command, or the id of a process");
	}
	if (strcmp(operands[-1], "--") == 0 || !remote_parse_pid(operands[0], &pid)) {
		return why_run(&request, operands);
	}
	const struct replay_request *replay = &request.replay;
	if (count > 1 || replay->fps != 0 || replay->demo != NULL || replay->home != NULL ||
	    replay->screen.width != 0 || request.warm_up.skip.from.kind == RANGE_MARK) {
		return fail_usage(
		    "a process that is running takes no arguments, mark, fixed step, demo, home or screen");
	}
	return why_attach(&request, pid);
}

static const struct option_row options[] = {
    {"duration", "S", option_seconds, &request.seconds,
     "Experiment for at most S seconds (default 15, more for a slow program)"},
    {"skip", "N", option_skip, &request.warm_up,
     "Begin after N frames, a time such as 30s, or a mark (default 2s, or a demo's play)"},
    {"by", "auto|program|texture|site", option_keyword, &request.grouping,
     "What makes one item (default auto)"},
    REPLAY_OPTIONS(request.replay),
    {"json", NULL, option_flag, &request.json, "Print JSON"},
    {"no-content", NULL, option_flag, &request.no_content, CONTENT_HELP},
    {"output", "REPORT", option_text, &request.path,
     "The report, with its pictures (default glprof-why-NUMBER.jsonl.gz)", 'o'},
    {0},
};

const struct command why_command = {
    "why",
    "Experiment on a running program, and say what would make it faster",
    "PID | -- COMMAND [ARGUMENT...]",
    options,
    "It alters randomly chosen frames of play, and measures what that saves. A COMMAND is ended\n"
    "afterwards, and why exits as run does. A PID must be running under glprof, and runs on.\n",
    run,
    .starts_programs = true,
    .takes_command = true,
    .takes_pid = true,
};
