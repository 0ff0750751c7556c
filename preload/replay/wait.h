#ifndef PRELOAD_REPLAY_WAIT_H
#define PRELOAD_REPLAY_WAIT_H

/* One timed wait of the program's. Its wrapper makes the real call as often, and for as long, as
 * this says:
 *
 *     for (WAIT(kind, ns); wait_again(&wait);) {
 *         if (real_call(wait.real_ns) != TIMED_OUT) {
 *             return WOKEN;
 *         }
 *     }
 *     return TIMED_OUT;
 */

#include <pthread.h>

#include "preload/replay/limiter.h"
#include "util/memory.h"

#define FOREVER INT64_MAX

enum wait_kind {
	WAIT_SLEEP,
	WAIT_THREAD, /* for a lock, or the like */
	WAIT_FILES,
	WAIT_INPUT, /* for files, among them an X connection */
};

struct wait {
	int64_t real_ns; /* FOREVER only if the wait is */

	/* A condition's wrapper sets the first. If the second is set at the end, it must return as if
	 * woken, since it may have missed a signal. */
	pthread_mutex_t *mutex;
	bool was_unlocked;

	enum wait_kind kind;
	int64_t began_ns, length_ns, real_began_ns;
	unsigned round, blocked_looks;
	const void *site;
	enum main_sleep main_sleep;
	bool is_skipped, has_run_out;
};

struct wait wait_begin(enum wait_kind kind, int64_t length_ns);
bool wait_again(struct wait *wait);
void wait_finish(const struct wait *wait);

#define WAIT(kind, length_ns) SCOPED_BY(wait_finish) struct wait wait = wait_begin(kind, length_ns)

#endif
