#include "preload/replay/pace.h"

#include "preload/replay/connections.h"
#include "preload/replay/player.h"
#include "util/scope.h"

/* A program that reads the clock so often in one frame is waiting for it. No title that was tried
 * comes near this otherwise. To go past the frame's own step takes more proof. */
#define SPIN_READINGS 2000
#define LONG_SPIN_READINGS 10000
#define READINGS_A_TICK 20
#define TICK_NS NS_PER_MS

/* A limiter that has spun in two frames gets most of that time early in the next. If the readings
 * go on after that, it was no limiter. Now and then it has to prove itself again. */
#define LONGEST_LEAP_NS (100 * NS_PER_MS)
#define LEAPS_TO_PROOF 256
#define LEAP_READING 64
#define READINGS_AFTER_LEAP (5 * READINGS_A_TICK)

#define OTHER_THREAD_READINGS 1000 /* for each tick */

/* Past so much time without a swap, the program has nothing to do, and must not race through it. */
#define FREE_WAIT_NS (10 * NS_PER_S)

#define LATE_STEPS 2 /* that a recording catches up on */

/* The pacer's. */
static struct {
	bool has_begun;
	int64_t began_ns; /* this frame */
	unsigned readings, waits;
	int64_t spun_ns, leap_ns;
	bool last_was_long; /* longer than a step */
	unsigned leaps;     /* frames in a row that have spun */
	int64_t timer_ns, timer_real_ns;
	int64_t real_lead_ns; /* of the real clock, in a recording */
	bool was_late;
} frame;

void pace_reset(void) {
	frame = (__typeof__(frame)){.began_ns = fixed_now()};
}

bool pace_has_begun(void) {
	return frame.has_begun;
}

/* Returns for how long it has slept. */
static int64_t keep_real_pace(void) {
	int64_t early_ns = fixed_now() + frame.real_lead_ns - real_now();
	if (early_ns < -LATE_STEPS * (int64_t)replay_settings()->step_ns) {
		frame.real_lead_ns -= early_ns;
		frame.was_late = true;
	}
	if (early_ns <= 0) {
		return 0;
	}
	int64_t began = real_now();
	real_sleep(early_ns);
	return real_now() - began;
}

/* A hold in mid-frame counts as frame time. That is right for a loop that waits for a thread, and
 * wrong for a limiter's one sleep. */
bool pace_settle(void) {
	bool may_be_limiter = frame.waits++ == 0 && frame.has_begun && !player_awaits_play();
	return host != NULL && !may_be_limiter && threads_settle(SETTLE_IN_WAIT) > 0;
}

void pace_pass(int64_t ns, bool was_real, bool is_for_input) {
	INSIDE_REPLAY();
	NO_CANCELLING();
	KEEP_ERRNO();
	bool is_idle = fixed_now() - frame.began_ns >= FREE_WAIT_NS && !player_goes_on();
	fixed_advance_to(fixed_now() + ns);
	if (!was_real && frame.has_begun && player_records()) {
		keep_real_pace();
	} else if (!was_real && is_idle) {
		real_sleep(ns);
	}
	player_wait(fixed_now() - frame.began_ns, is_for_input);
}

static void spin(int64_t ns) {
	frame.spun_ns += ns;
	if (!pace_settle()) {
		pace_pass(ns, false, false);
	}
}

static void count_reading(void) {
	unsigned readings = ++frame.readings;
	if (frame.leap_ns > 0 && readings == LEAP_READING) {
		spin(frame.leap_ns);
	} else if (readings % READINGS_A_TICK == 0) {
		bool in_step =
		    fixed_now() + TICK_NS <= frame.began_ns + (int64_t)replay_settings()->step_ns;
		bool has_leapt = frame.leap_ns > 0 && readings > LEAP_READING &&
		                 readings <= LEAP_READING + READINGS_AFTER_LEAP &&
		                 (in_step || frame.last_was_long);
		if (has_leapt || readings > (in_step ? SPIN_READINGS : LONG_SPIN_READINGS)) {
			spin(TICK_NS);
		}
	}
}

void pace_note_poll(void) {
	if (thread_is_pacer() && frame.has_begun) {
		count_reading();
	}
}

void pace_note_timer(int64_t ns) {
	influences |= INFLUENCE_TIMER;
	if (thread_is_pacer()) {
		frame.timer_ns = fixed_now() + ns;
		frame.timer_real_ns = real_now() + ns;
	}
}

static void count_other_reading(void) {
	static __thread __attribute__((tls_model("initial-exec"))) struct {
		int64_t ns;
		unsigned readings;
	} last;
	thread_note_spin(1);
	last.readings = last.ns == fixed_now() ? last.readings + 1 : 0;
	last.ns = fixed_now();
	if (last.readings % OTHER_THREAD_READINGS == OTHER_THREAD_READINGS - 1) {
		fixed_pass_alone(last.ns, TICK_NS);
	}
}

int64_t pace_read(clockid_t clock, const void *caller) {
	self.read_fixed_clock = true;
	self.clock_site = caller;
	if (!thread_is_pacer()) {
		count_other_reading();
		return fixed_origin(clock) + fixed_now();
	}
	count_reading();
	if (frame.timer_ns > fixed_now() && real_now() >= frame.timer_real_ns) {
		pace_pass(frame.timer_ns - fixed_now(), true, false);
	}
	return fixed_origin(clock) + fixed_now();
}

bool pace_describe_step(struct step_facts *facts) {
	if (replay_settings()->step_ns == 0) {
		return false;
	}
	facts->number = (int64_t)player_swaps();
	facts->clock_ns = fixed_now();
	facts->influences = (uint8_t)atomic_exchange(&influences, 0);
	return player_is_in_last_frame();
}

static void plan_leap(void) {
	bool went_on = frame.leap_ns > 0 && frame.readings > LEAP_READING + READINGS_AFTER_LEAP;
	bool repeats = frame.spun_ns > 0 && frame.spun_ns <= LONGEST_LEAP_NS && !went_on;
	frame.leaps = repeats ? (frame.leaps + 1) % LEAPS_TO_PROOF : 0;
	frame.leap_ns = frame.leaps > 1 ? max64(frame.spun_ns - 2 * TICK_NS, 0) : 0;
	frame.spun_ns = 0;
	frame.readings = 0;
}

struct step_result pace_step(void) {
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int64_t step_ns = (int64_t)replay_settings()->step_ns;
	struct step_result result = {0};
	if (step_ns == 0) {
		return result;
	}
	INSIDE_REPLAY();
	HOLD_LOCK(&lock);
	thread_become_pacer();
	result.held_ns = threads_settle(player_awaits_play() ? SETTLE_AT_SWAP : SETTLE_IN_PLAY);
	fixed_advance_to(frame.began_ns + step_ns);
	frame.last_was_long = fixed_now() > frame.began_ns + step_ns;
	plan_leap();
	frame.began_ns = fixed_now();
	frame.waits = 0;
	frame.timer_ns = 0;
	if (!frame.has_begun) {
		frame.real_lead_ns = real_now() - fixed_now();
	}
	frame.has_begun = true;
	result.held_ns += player_records() ? keep_real_pace() : 0;
	result.ends_demo = player_swap(frame.was_late);
	frame.was_late = false;
	/* A toolkit's own thread must have read the input before the frame begins. */
	if (connections_are_read_elsewhere() && player_has_input()) {
		result.held_ns += threads_settle(SETTLE_IN_WAIT);
	}
	return result;
}
