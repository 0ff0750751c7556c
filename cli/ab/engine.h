#ifndef CLI_AB_ENGINE_H
#define CLI_AB_ENGINE_H

/* Runs two shell commands in pairs until it is clear whether the second is slower. Within a pair
 * they take turns, so that both meet the same machine. */

#include "cli/replay/plan.h"
#include "report/compare/diff.h"

struct ab_request {
	struct diff_options options;
	double max_seconds, run_seconds; /* the second is 0 for the usual length */
	const char *folder;              /* NULL for a temporary one */
	int format;
	bool no_turns;
	struct replay_request replay;
	char **commands;
};

/* Prints the comparison, and returns the exit status. */
int ab_compare(const struct ab_request *request);

#endif
