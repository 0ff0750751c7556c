#ifndef CLI_REPLAY_REPLAY_H
#define CLI_REPLAY_REPLAY_H

/* One run under a plan: its home, its X server, and its place in the demo. */

#include "cli/process/supervisor.h"
#include "cli/replay/plan.h"

/* All zero has nothing to finish. */
struct replay {
	const struct replay_plan *plan;
	struct demo_script *script; /* NULL without a demo */
	int script_fd;
	pid_t server;
};

/* Between supervisor_init() and supervisor_start(), once the settings are in its environment. Says
 * what goes wrong. replay_finish() follows either way, before supervisor_finish(). */
bool replay_init(struct replay *replay, const struct replay_plan *plan,
                 struct supervisor *supervisor);
void replay_finish(struct replay *replay);

/* Once the program is over: says what became of a demo that did not reach its end. Returns false if
 * its input could not be delivered. */
bool replay_check(const struct replay *replay, const struct supervisor *supervisor);

#endif
