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

bool thread_is_main(void);

/* The first is also for a pacer that is inside this library. In the others, it may be waiting for
 * the caller. */
enum pacer_state { PACER_IN_GL, PACER_BUSY, PACER_BLOCKED };
enum pacer_state pacer_state(void);

bool threads_exist(void);

/* For a thread that is not the pacer: its timed wait has run out; it has gone round a loop that
 * only waits, which counts for so many readings of the clock. */
void thread_note_timeout(void);
void thread_note_spin(unsigned readings);

/* Such a thread begins to sleep for so long; whether any will wake from that so soon. */
void thread_note_sleep(int64_t ns);
bool threads_wake_within(int64_t ns);

/* For the pacer of a process that uses GL. The first returns whether there is a thread to wait for,
 * and the second for how long it has waited. */
bool threads_note_swap(void);
int64_t threads_settle(void);

void thread_announce(void *(*run)(void *), void *data);

#endif
