#include "preload/replay/wait.h"

#include "preload/replay/pace.h"
#include "preload/replay/player.h"

/* Up to this, a wait for a thread or a file is taken for a limiter. A longer one waits for an
 * answer, and would take a time-out for a failure. */
#define LONGEST_LIMITER_NS (100 * NS_PER_MS)

/* Up to this, a wait for input is taken for an animation's timer. A longer one gets some real time
 * first, for what the X server or another process may still send. */
#define LONGEST_TIMER_NS NS_PER_S
#define INPUT_GRACE_NS (100 * NS_PER_MS)

#define THREAD_GRACE_NS (200 * NS_PER_US) /* to take the lock that the wait has let go */

static bool can_skip(enum wait_kind kind, int64_t length_ns) {
	return thread_is_pacer() && pace_has_begun() && length_ns > 0 &&
	       (length_ns <= LONGEST_LIMITER_NS || (kind == WAIT_SLEEP && length_ns != FOREVER) ||
	        (kind == WAIT_INPUT && (length_ns <= LONGEST_TIMER_NS || player_goes_on())));
}

struct wait wait_begin(enum wait_kind kind, int64_t length_ns) {
	return (struct wait){.kind = kind,
	                     .began_ns = fixed_now(),
	                     .length_ns = max64(length_ns, 0),
	                     .is_skipped = can_skip(kind, length_ns)};
}

static bool try_for(struct wait *wait, int64_t real_ns) {
	wait->real_ns = real_ns;
	return true;
}

static bool wait_really(struct wait *wait, unsigned round) {
	bool moves_clock = thread_is_pacer() && wait->length_ns > 0;
	if (round == 0) {
		if (moves_clock && wait->kind == WAIT_SLEEP) {
			pace_settle();
		}
		return try_for(wait, wait->length_ns);
	}
	if (moves_clock) {
		pace_pass(wait->length_ns, true, false);
	} else if (wait->length_ns > 0) {
		thread_note_timeout();
		fixed_pass_alone(wait->began_ns, wait->length_ns);
	}
	return false;
}

static bool settle(struct wait *wait) {
	if (wait->mutex == NULL || !threads_exist()) {
		return pace_settle();
	}
	pthread_mutex_unlock(wait->mutex);
	wait->was_unlocked = pace_settle();
	pthread_mutex_lock(wait->mutex);
	return wait->was_unlocked;
}

/* Goes by steps, since a demo's input may be due at any of them. */
static bool skip_to_input(struct wait *wait, unsigned round) {
	bool is_long = wait->length_ns > LONGEST_TIMER_NS;
	int64_t left_ns = wait->length_ns - (fixed_now() - wait->began_ns);
	if (round == 1) {
		settle(wait);
		if (is_long) {
			pace_pass(0, false, true);
		}
		return try_for(wait, is_long ? INPUT_GRACE_NS : 0);
	}
	if (left_ns <= 0) {
		return false;
	}
	pace_pass(min64(left_ns, (int64_t)replay_settings()->step_ns), false, is_long);
	return try_for(wait, 0);
}

bool wait_again(struct wait *wait) {
	unsigned round = wait->round++;
	if (!wait->is_skipped) {
		return wait_really(wait, round);
	}
	if (round == 0 && wait->kind != WAIT_SLEEP) {
		return try_for(wait, wait->kind == WAIT_THREAD && threads_exist() ? THREAD_GRACE_NS : 0);
	}
	if (wait->kind == WAIT_INPUT) {
		return skip_to_input(wait, round);
	}
	if (round <= 1 && settle(wait) && wait->kind != WAIT_SLEEP) {
		return wait->mutex == NULL && try_for(wait, 0);
	}
	pthread_testcancel();
	pace_pass(wait->length_ns, false, false);
	return false;
}
