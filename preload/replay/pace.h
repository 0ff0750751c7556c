#ifndef PRELOAD_REPLAY_PACE_H
#define PRELOAD_REPLAY_PACE_H

/* Moves the clock for the pacer: by a step at each swap, and further when the program waits for
 * it. */

#include "preload/replay/clock.h"

/* The program reads that clock, from `caller`; returns what it shows. */
int64_t pace_read(clockid_t clock, const void *caller);

/* The program has found no event, or has yielded. `moves_clock` is for a loop that may never read
 * the clock. */
void pace_note_poll(bool moves_clock);

/* Whether the process has swapped. Until then its waits are real, since it waits for real things: a
 * server, or a window to be shown. */
bool pace_has_begun(void);

/* For the child of a fork, which has not. */
void pace_reset(void);

/* Whether this frame has waited no longer than a limiter would. */
bool pace_is_early_in_frame(void);

/* Before a sleep, which may be a turn of a loop that waits for other threads: lets
 * them finish their work. Returns whether any had some. */
bool pace_settle_in_sleep(void);

/* After a wait that has run out, whether really or not. */
void pace_pass(int64_t ns, bool was_real, bool is_for_input);

/* In a process that does not use GL: a wait has ended before its time. */
void pace_note_woken_wait(int64_t real_ns);

/* The pacer has set a timer of the kernel's to ring after so long. */
void pace_note_timer(int64_t ns);

bool pace_describe_step(struct step_facts *facts);
struct step_result pace_step(void);

#endif
