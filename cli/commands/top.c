#include "cli/top/top.h"
#include "cli/commands/commands.h"

static int run(int count, char **operands) {
	if (count > 1) {
		return fail_usage("top takes one process id or one report");
	}
	return top_show(operands[0]) ? EXIT_OK : EXIT_UNUSABLE;
}

const struct command top_command = {
    "top",
    "Watch a running program or a growing report in the terminal",
    "[PID|FILE]",
    NULL,
    "  c   Start or stop the capture\n"
    "  s   Copy the last 10 seconds to a report of their own\n"
    "  b   Rank by the next key: program, target, group, site or call\n"
    "  q   Quit; the program goes on\n\n"
    "Without PID it takes your process that runs under glprof, or lets you choose among several.\n",
    .run = run,
};
