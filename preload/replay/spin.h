#ifndef PRELOAD_REPLAY_SPIN_H
#define PRELOAD_REPLAY_SPIN_H

/* Tells a loop that waits for the clock from a program that only reads it often. It goes by counts
 * alone, so that it decides alike in every run. */

#include "util/common.h"

#define TICK_NS NS_PER_MS

/* All zero is ready. */
struct spin {
	uint64_t readings, polls; /* in this frame */
	int64_t spun_ns;
	int64_t usual_ns; /* that a limiter has spun in the frames before */
	unsigned frames;  /* in a row in which it has */
	bool was_long;    /* the last frame, against a step */
};

/* Where the clock stands. */
enum spin_stage { SPIN_IN_STEP, SPIN_PAST_STEP, SPIN_IDLE };

/* For a reading of the clock; or a poll, which is a yield or a question for events. Returns how far
 * the clock is to move. */
int64_t spin_count(struct spin *spin, bool is_poll, enum spin_stage stage);

/* Such a loop is sure to be waiting, and so may be made to sleep. */
bool spin_has_polled(const struct spin *spin);

void spin_end_frame(struct spin *spin, bool was_long);

#endif
