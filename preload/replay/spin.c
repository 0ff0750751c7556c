#include "preload/replay/spin.h"

#include <stdlib.h>

/* No title that was tried comes near this in a frame, unless it waits. Within the frame's own step,
 * a mistake does not change the program's speed; past it, there must be more proof. */
#define SPIN_READINGS 2000
#define PROOF_READINGS 100000
#define PROOF_POLLS 1000

#define READINGS_A_TICK 20
#define IDLE_READINGS_A_TICK 2000 /* it may be no wait after all, and the clock must not race */

/* A limiter that has spun as long in two frames gets most of that time early in the next, and the
 * rest in ticks. That rest changes from frame to frame, so only a limiter keeps to the same sum. */
#define LEAP_READING 64
#define READINGS_AFTER_LEAP (6 * READINGS_A_TICK)
#define LONGEST_LEAP_NS (100 * NS_PER_MS)

static int64_t leap_of(const struct spin *spin) {
	int rest = spin->frames % 2 == 0 ? 2 : 5;
	return spin->frames >= 2 ? max64(spin->usual_ns - rest * TICK_NS, 0) : 0;
}

bool spin_has_polled(const struct spin *spin) {
	return spin->polls > PROOF_POLLS;
}

static bool is_spinning(const struct spin *spin, enum spin_stage stage) {
	bool has_leapt = spin->frames >= 2 && spin->readings > LEAP_READING &&
	                 spin->readings <= LEAP_READING + READINGS_AFTER_LEAP;
	if (stage == SPIN_IN_STEP) {
		return has_leapt || spin->readings > SPIN_READINGS;
	}
	return (has_leapt && spin->was_long) || spin->readings > PROOF_READINGS ||
	       (spin->readings > SPIN_READINGS && spin_has_polled(spin));
}

int64_t spin_count(struct spin *spin, bool is_poll, enum spin_stage stage) {
	unsigned period =
	    stage == SPIN_IDLE && !spin_has_polled(spin) ? IDLE_READINGS_A_TICK : READINGS_A_TICK;
	spin->polls += is_poll;
	spin->readings++;
	int64_t ns = spin->readings == LEAP_READING                             ? leap_of(spin)
	             : spin->readings % period == 0 && is_spinning(spin, stage) ? TICK_NS
	                                                                        : 0;
	spin->spun_ns += ns;
	return ns;
}

void spin_end_frame(struct spin *spin, bool was_long) {
	bool went_on = spin->frames >= 2 && spin->readings > LEAP_READING + READINGS_AFTER_LEAP;
	bool has_spun = spin->spun_ns > 0 && spin->spun_ns <= LONGEST_LEAP_NS && !went_on;
	bool repeats = has_spun && spin->frames > 0 && llabs(spin->spun_ns - spin->usual_ns) <= TICK_NS;
	*spin = (struct spin){.usual_ns = repeats ? spin->usual_ns : spin->spun_ns,
	                      .frames = repeats ? spin->frames + 1 : has_spun,
	                      .was_long = was_long};
}
