#ifndef PRELOAD_REPLAY_CLOCK_H
#define PRELOAD_REPLAY_CLOCK_H

/* The program's clock, in nanoseconds since its start. Only the pacer moves it. Another thread
 * sees the same time, unless the pacer stood blocked while that thread waited for a later one: it
 * is then ahead until the clock has caught up. */

#include <time.h>

#include "preload/replay/threads.h"

int64_t fixed_now(void);

/* For the pacer. It never goes back. */
void fixed_advance_to(int64_t ns);

/* For another thread, which has waited since fixed_now() was `began_ns`. */
void fixed_pass_alone(int64_t began_ns, int64_t length_ns);

/* What that clock shows at the program's start; or -1 if it stays real, as those of CPU time do. */
int64_t fixed_origin(clockid_t clock);

#endif
