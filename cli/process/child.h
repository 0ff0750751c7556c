#ifndef CLI_PROCESS_CHILD_H
#define CLI_PROCESS_CHILD_H

#include "cli/process/launch.h"

/* What a shell makes of a status from waitpid(). */
int child_shell_status(int status);

struct child_result {
	int status;      /* as a shell would give it; 0 if the time ran out while it, or its game, was
	                    running */
	int signal;      /* that ended it, or 0 */
	int interrupted; /* the signal that was sent to us, or 0 */
	bool started;
};

/* Runs a command under the launch's preload, and passes on the signals that are sent to us. Then
 * waits for those of its descendants that record, or may soon. With a time limit, waits for all of
 * them; when the time is up, completes their reports and ends them. Call signals_hold() first. */
struct child_result child_run(char **command, struct launch *launch, int64_t limit_ns);

#endif
