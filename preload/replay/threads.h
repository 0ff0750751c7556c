#ifndef PRELOAD_REPLAY_THREADS_H
#define PRELOAD_REPLAY_THREADS_H

/* The program's threads. One of them, the pacer, moves the clock: the last that swapped, and at
 * first the main thread. It waits for the others while they are busy, so that what they load
 * arrives in the same frame of every run. */

#include "preload/replay/callers.h"

/* When the library is loaded. */
void threads_prepare(void);

bool thread_is_pacer(void);
void thread_become_pacer(void);

/* Whether the pacer is asleep, and not for the driver. It may be waiting for the caller. */
bool pacer_is_blocked(void);

bool threads_exist(void);

/* For a thread that is not the pacer: its timed wait has run out; it has gone round a loop that
 * only waits, which counts for so many readings of the clock. */
void thread_note_timeout(void);
void thread_note_spin(unsigned readings);

enum settling {
	SETTLE_IN_WAIT,
	SETTLE_AT_SWAP,
	SETTLE_IN_PLAY, /* at a swap too, but not for a thread that works in nearly every frame */
};

/* For the pacer. Returns for how long it has waited. */
int64_t threads_settle(enum settling settling);

void thread_announce(void *(*run)(void *), void *data);

#endif
