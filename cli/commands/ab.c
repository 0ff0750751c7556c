#include "cli/ab/engine.h"
#include "cli/commands/commands.h"
#include "report/render/comparison.h"

static struct ab_request request = {
    {DEFAULT_THRESHOLD, .paired = true}, .max_seconds = 300, .replay = REPLAY_DEFAULTS};

static int run(int count, char **operands) {
	if (count != 2 || request.max_seconds <= 0) {
		return fail_usage(request.max_seconds > 0 ? "ab takes two commands, each in quotes"
		                                          : "--max-time must be above 0");
	}
	request.commands = operands;
	return ab_compare(&request);
}

static const struct option_row options[] = {
    {"max-time", "S", option_seconds, &request.max_seconds,
     "Give up after S seconds (default 300)"},
    {"duration", "S", option_seconds, &request.run_seconds,
     "End each run after S seconds (default 10, less for a short --max-time;\n      with a demo, "
     "at its end)"},
    REPLAY_OPTIONS(request.replay),
    {"threshold", "PCT", option_percent, &request.options.threshold,
     "The smallest change that counts (default 5)"},
    {"format", DIFF_FORMATS, option_keyword, &request.format, "How to print the comparison"},
    {"no-turns", NULL, option_flag, &request.no_turns,
     "Run one after the other, for a program that cannot run twice at once"},
    {"output", "DIR", option_text, &request.folder,
     "Keep the reports and the commands' output there", 'o'},
    {0},
};

const struct command ab_command = {
    "ab",
    "Run two commands in turn until it is clear whether the new one is slower",
    "'BASE COMMAND' 'NEW COMMAND'",
    options,
    "Exits with 1 for a regression, and with 125 if it cannot tell or a command does not run, "
    "as\ngit bisect run expects.\n",
    run,
    .starts_programs = true,
};
