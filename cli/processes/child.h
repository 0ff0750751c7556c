#ifndef CLI_PROCESSES_CHILD_H
#define CLI_PROCESSES_CHILD_H

#include "util/common.h"

/* The shell's codes for a command that cannot be run, and timeout(1)'s for our own failure. */
enum { EXIT_RUN_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct child_result {
	int status; /* as a shell would give it; 0 if the time ran out */
	bool started, interrupted;
};

/* Runs a command with `preload` as its LD_PRELOAD, and passes on the signals that are sent to us.
 * With a time limit, waits for all its descendants too; when the time is up, completes their
 * reports and ends them. */
struct child_result child_run(char **command, const char *preload, int64_t limit_ns);

#endif
