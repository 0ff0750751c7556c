#ifndef CLI_CPU_SLEEPERS_H
#define CLI_CPU_SLEEPERS_H

/* Reads where a thread of another process sleeps. That neither wakes it nor traces it. */

#include <sys/types.h>

#include "protocol/samples.h"

#define STATE_SIZE 160

/* All zero is no thread. */
struct sleeper {
	pid_t id, inner_id;
	int state_fd, schedule_fd; /* its "syscall" and "schedstat" */
	/* Of its last sleep. */
	char state[STATE_SIZE];
	int64_t turns;
	uint32_t stack; /* for its user */
};

/* Lets go of the last thread, and finds the one that `process` knows by that id. Returns an errno,
 * or 0. */
int sleeper_follow(struct sleeper *sleeper, pid_t process, pid_t inner_id);
void sleeper_finish(struct sleeper *sleeper);

enum sleep { SLEEP_NONE, SLEEP_AS_BEFORE, SLEEP_NEW, SLEEP_DENIED };

/* Fills `snapshot` for a new sleep. */
enum sleep sleeper_look(struct sleeper *sleeper, struct snapshot *snapshot);

#endif
