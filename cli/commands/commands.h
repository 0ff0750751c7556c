#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "cli/cli.h"

extern const struct command run_command, summary_command, export_command, html_command,
    tracy_command, diff_command, history_command, ctl_command, doctor_command;

struct summary_request {
	struct skip skip;
	enum key by;
	size_t top;
	bool json;
};

#define DEFAULT_TOP 10

/* Prints the summary of one report, and returns the exit code. */
int summarise_file(const char *path, struct summary_request request);

#endif
