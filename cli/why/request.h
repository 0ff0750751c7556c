#ifndef CLI_WHY_REQUEST_H
#define CLI_WHY_REQUEST_H

/* The two ways of `glprof why`. Each returns the exit status. */

#include "cli/replay/plan.h"
#include "report/analyze/select.h"

struct why_request {
	struct frame_request warm_up; /* only its `skip` */
	double seconds;               /* 0 for as long as is usual */
	int grouping;
	const char *path;
	bool json, no_content;
	struct replay_request replay;
};

/* Starts a program, and ends it afterwards. */
int why_run(const struct why_request *request, char **command);

/* Studies a program that runs under glprof, and leaves it running. */
int why_attach(const struct why_request *request, pid_t pid);

#endif
