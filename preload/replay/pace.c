#include "preload/replay/pace.h"

#include "preload/replay/connections.h"
#include "preload/replay/limiter.h"
#include "preload/replay/player.h"
#include "preload/replay/spin.h"
#include "util/scope.h"

#define OTHER_THREAD_READINGS 1000 /* for each tick */
#define READINGS_A_YIELD 100
#define TICKS_A_SETTLING 100

/* In play, a hold would hide work that a thread does for many frames, and that those wait for. So
 * there are only so many, and one more comes with each so many swaps that find no thread busy. */
#define FIRST_HOLDS 24
#define HOLDS_IN_PLAY 8
#define SWAPS_A_HOLD 60

/* A process without GL sees the real time of waits that are cut short, once there is so much of it.
 * A game's start has less, and stays the same in every run. */
#define UNSEEN_WAIT_NS NS_PER_S

#define LATE_STEPS 2 /* that a recording catches up on */

/* The pacer's. */
static struct {
	bool has_begun;
	int64_t began_ns; /* this frame */
	struct spin spin;
	unsigned ticks;
	bool has_waited;
	bool has_read_clock; /* since its last sleep */
	int spent_credit;    /* in swaps, of those for FIRST_HOLDS */
	int64_t unseen_ns;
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

/* Returns whether it has slept. */
static bool keep_real_pace(void) {
	int64_t early_ns = fixed_now() + frame.real_lead_ns - real_now();
	if (early_ns < -LATE_STEPS * (int64_t)replay_settings()->step_ns) {
		frame.real_lead_ns -= early_ns;
		frame.was_late = true;
	}
	if (early_ns > 0) {
		real_sleep(early_ns);
	}
	return early_ns > 0;
}

static bool may_hold(void) {
	return player_awaits_play() || frame.spent_credit <= (FIRST_HOLDS - 1) * SWAPS_A_HOLD;
}

bool pace_is_early_in_frame(void) {
	return fixed_now() - frame.began_ns < LONGEST_LIMITER_NS;
}

/* A hold in mid-frame counts as frame time. That is right for a loop that waits for a thread. It is
 * wrong for a limiter, which sleeps once, or within the step, or looks at the clock in between. */
bool pace_settle_in_sleep(void) {
	bool is_in_play = frame.has_begun && !player_awaits_play();
	bool is_in_step = fixed_now() < frame.began_ns + (int64_t)replay_settings()->step_ns;
	bool is_limiter =
	    !frame.has_waited || is_in_step || (frame.has_read_clock && pace_is_early_in_frame());
	frame.has_waited = true;
	frame.has_read_clock = false;
	return host != NULL && !(is_in_play && is_limiter) && threads_settle() > 0;
}

void pace_pass(int64_t ns, bool was_real, bool is_for_input) {
	INSIDE_REPLAY();
	NO_CANCELLING();
	KEEP_ERRNO();
	bool is_idle = player_is_idle(fixed_now() - frame.began_ns);
	fixed_advance_to(fixed_now() + ns);
	if (!was_real && frame.has_begun && player_records()) {
		keep_real_pace();
	} else if (!was_real && is_idle) {
		real_sleep(ns);
	}
	player_wait(fixed_now() - frame.began_ns, is_for_input);
}

void pace_note_woken_wait(int64_t real_ns) {
	bool was_enough = frame.unseen_ns >= UNSEEN_WAIT_NS;
	frame.unseen_ns += real_ns;
	if (frame.unseen_ns >= UNSEEN_WAIT_NS) {
		fixed_advance_to(fixed_now() + (was_enough ? real_ns : frame.unseen_ns));
	}
}

static void count_reading(bool is_poll) {
	int64_t since_swap_ns = fixed_now() - frame.began_ns;
	enum spin_stage stage = since_swap_ns + TICK_NS <= (int64_t)replay_settings()->step_ns
	                            ? SPIN_IN_STEP
	                        : since_swap_ns < FREE_WAIT_NS ? SPIN_PAST_STEP
	                                                       : SPIN_IDLE;
	int64_t ns = spin_count(&frame.spin, is_poll, stage);
	if (ns > 0 && (stage == SPIN_IN_STEP || frame.ticks++ % TICKS_A_SETTLING != 0 ||
	               !pace_settle_in_sleep())) {
		pace_pass(ns, stage == SPIN_IDLE && !spin_has_polled(&frame.spin), false);
	}
}

void pace_note_poll(bool moves_clock) {
	if (!thread_is_pacer() || !frame.has_begun) {
		return;
	}
	if (moves_clock) {
		count_reading(true);
	} else {
		frame.spin.polls++;
	}
}

EXPORT int sched_yield(void) {
	if (is_fixed_for(CALLER)) {
		thread_note_spin(READINGS_A_YIELD);
		pace_note_poll(false);
	}
	return NEXT(sched_yield)();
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
	frame.has_read_clock = true;
	count_reading(false);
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

static int64_t hold_at_swap(void) {
	bool is_any_busy = threads_note_swap();
	int64_t held_ns = is_any_busy && may_hold() ? threads_settle() : 0;
	frame.spent_credit =
	    player_awaits_play()
	        ? (FIRST_HOLDS - HOLDS_IN_PLAY) * SWAPS_A_HOLD
	        : (int)min64(max64(frame.spent_credit + (is_any_busy ? SWAPS_A_HOLD : -1), 0),
	                     FIRST_HOLDS * SWAPS_A_HOLD);
	return held_ns;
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
	result.held_ns = hold_at_swap();
	fixed_advance_to(frame.began_ns + step_ns);
	spin_end_frame(&frame.spin, fixed_now() > frame.began_ns + step_ns);
	frame.began_ns = fixed_now();
	limiter_end_frame();
	frame.has_waited = false;
	frame.ticks = 0;
	frame.timer_ns = 0;
	if (!frame.has_begun) {
		frame.real_lead_ns = real_now() - fixed_now();
	}
	frame.has_begun = true;
	result.has_slept = player_records() && keep_real_pace();
	result.ends_demo = player_swap(frame.was_late);
	frame.was_late = false;
	/* A toolkit's own thread must have read the input before the frame begins. */
	if (connections_are_read_elsewhere() && player_has_sent_input() && may_hold()) {
		result.held_ns += threads_settle();
	}
	return result;
}
