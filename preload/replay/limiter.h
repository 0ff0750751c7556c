#ifndef PRELOAD_REPLAY_LIMITER_H
#define PRELOAD_REPLAY_LIMITER_H

/* Learns which waits are the program's frame limiter. Those need not wait for any thread, and a
 * wait for one would put its work into the frame time. */

#include "util/common.h"

#define LONGEST_LIMITER_NS (100 * NS_PER_MS) /* in one frame */

/* For the pacer, at each swap. */
void limiter_end_frame(void);

/* The pacer's waits for a lock or a file, by their call site. One that runs out in frame after
 * frame is a limiter. */
bool limiter_is_at(const void *site);
void limiter_note_wait(const void *site, bool has_run_out);

/* The main thread's sleeps, where another thread swaps. They are a limiter if that thread waits for
 * their end in frame after frame, and never goes on before. */
enum main_sleep { MAIN_SLEEP_OTHER, MAIN_SLEEP_UNKNOWN, MAIN_SLEEP_LIMITER };
enum main_sleep limiter_judge_main_sleep(int64_t length_ns);
void limiter_note_main_sleep(bool was_awaited, bool was_left);

#endif
