#include "cli/ab/ab.h"
#include "cli/commands/commands.h"
#include "report/render/comparison.h"

static struct ab_request request = AB_DEFAULTS;
static const char *folder;
static int format;
static bool more;

static int run(int count, char **operands) {
	const char *problem = count != 2                 ? "ab takes two commands, each in quotes"
	                      : request.max_seconds <= 0 ? "--max-time must be above 0"
	                      : more && folder == NULL   ? "--more needs --output"
	                                                 : NULL;
	if (problem != NULL) {
		return fail_usage("%s", problem);
	}
	request.keeps_logs = true;
	request.commands[0] = operands[0];
	request.commands[1] = operands[1];
	return ab_compare(&request, folder, more, format);
}

static const struct option_row options[] = {
    AB_OPTIONS(request),
    {"format", DIFF_FORMATS, option_keyword, &format, "How to print the comparison"},
    {"output", "DIR", option_text, &folder, "Keep the reports and the commands' output there", 'o'},
    {"more", NULL, option_flag, &more, "Add pairs to the comparison that DIR holds"},
    {0},
};

const struct command ab_command = {
    "ab",
    "Run two commands in lockstep until it is clear whether the new one is slower",
    "'BASE COMMAND' 'NEW COMMAND'",
    options,
    "Exits with 1 if the new one is slower or draws something else, and with 125 if it cannot tell "
    "or\n"
    "a command does not run, as git bisect run expects.\n",
    run,
    .starts_programs = true,
};
