#ifndef CLI_PROCESS_INBOX_H
#define CLI_PROCESS_INBOX_H

/* Keeps what the processes of a launch hand over, and finishes their reports with it. */

#include "cli/files/kept_modules.h"
#include "cli/process/launch.h"
#include "cli/process/proc.h"

/* All zero is empty. */
struct inbox {
	ARRAY(struct held_journal {
		pid_t pid;
		int fd;
	})
	journals;
	struct kept_modules modules;
};

/* While they run. `succeeded` are those that are known to have ended with status 0. */
void inbox_collect(struct inbox *inbox, struct launch *launch, const struct pid_list *succeeded);

/* When they have ended, or are left to run on. Leaves it empty. */
void inbox_finish(struct inbox *inbox, struct launch *launch, const struct pid_list *succeeded);

#endif
