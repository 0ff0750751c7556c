#ifndef CLI_WHY_SESSION_H
#define CLI_WHY_SESSION_H

/* Runs a program for `glprof why`, answers its requests for orders, and prints what the study
 * found. */

#include "cli/replay/plan.h"
#include "report/analyze/select.h"

struct why_request {
	struct frame_request warm_up; /* only its `skip` */
	double seconds;               /* 0 for as long as is usual */
	const char *path;
	bool json, no_content;
	struct replay_request replay;
	char **command;
};

/* Returns the exit status. */
int why_run(const struct why_request *request);

#endif
