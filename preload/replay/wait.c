#include "preload/replay/wait.h"

#include "preload/replay/pace.h"
#include "preload/replay/player.h"
#include "util/scope.h"

/* Up to this, a wait for a thread or a file is taken for a limiter. A longer one waits for an
 * answer, and would take a time-out for a failure. */
#define LONGEST_LIMITER_NS (100 * NS_PER_MS)

/* Up to this, a wait for input is taken for an animation's timer. A longer one gets some real time
 * first, for what the X server or another process may still send. */
#define LONGEST_TIMER_NS NS_PER_S
#define INPUT_GRACE_NS (100 * NS_PER_MS)

#define THREAD_GRACE_NS (200 * NS_PER_US) /* to take the lock that the wait has let go */

/* Where another thread swaps, the main thread may still hold the limiter. Its sleep ends once that
 * thread has been seen waiting twice. */
#define LOOK_NS (200 * NS_PER_US)
#define BLOCKED_LOOKS 2

/* A thread that sleeps now may bring the answer in time. */
static bool can_skip(enum wait_kind kind, int64_t length_ns) {
	bool awaits_answer = kind == WAIT_THREAD || kind == WAIT_FILES;
	if (awaits_answer && length_ns <= LONGEST_LIMITER_NS && threads_wake_within(length_ns)) {
		return false;
	}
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

/* So much, in each frame. A main thread that only sleeps in a loop must not race. */
static bool may_be_main_limiter(int64_t length_ns) {
	static uint64_t swaps;
	static int64_t used_ns;
	used_ns = swaps == player_swaps() ? used_ns + length_ns : length_ns;
	swaps = player_swaps();
	return used_ns <= LONGEST_LIMITER_NS;
}

static bool sleep_until_awaited(struct wait *wait) {
	wait->blocked_looks = pacer_state() == PACER_BLOCKED ? wait->blocked_looks + 1 : 0;
	int64_t left_ns = wait->real_began_ns + wait->length_ns - real_now();
	if (left_ns > 0 && wait->blocked_looks < BLOCKED_LOOKS) {
		return try_for(wait, min64(left_ns, LOOK_NS));
	}
	self.floor_ns = wait->blocked_looks > 0 ? wait->began_ns + wait->length_ns : self.floor_ns;
	return false;
}

static bool wait_as_other_thread(struct wait *wait, unsigned round) {
	if (round == 0 && wait->kind == WAIT_SLEEP) {
		thread_note_sleep(wait->length_ns);
		wait->is_main_limiter = thread_is_main() && pace_has_begun() && !player_records() &&
		                        may_be_main_limiter(wait->length_ns);
	}
	if (wait->is_main_limiter) {
		return sleep_until_awaited(wait);
	}
	if (round > 0) {
		thread_note_timeout();
		fixed_pass_alone(wait->began_ns, wait->length_ns);
	}
	return round == 0 && try_for(wait, wait->length_ns);
}

static bool wait_really(struct wait *wait, unsigned round) {
	if (wait->length_ns == 0) {
		return round == 0 && try_for(wait, 0);
	}
	wait->real_began_ns = round == 0 ? real_now() : wait->real_began_ns;
	if (!thread_is_pacer()) {
		return wait_as_other_thread(wait, round);
	}
	if (round > 0) {
		pace_pass(wait->length_ns, true, false);
	} else if (wait->kind == WAIT_SLEEP) {
		pace_settle(true);
	}
	return round == 0 && try_for(wait, wait->length_ns);
}

void wait_finish(const struct wait *wait) {
	if (host == NULL && wait->round == 1 && wait->real_began_ns != 0 && thread_is_pacer()) {
		KEEP_ERRNO();
		pace_note_woken_wait(real_now() - wait->real_began_ns);
	}
}

static bool settle(struct wait *wait) {
	if (wait->mutex == NULL || !threads_exist()) {
		return pace_settle(wait->kind == WAIT_SLEEP || wait->kind == WAIT_INPUT);
	}
	pthread_mutex_unlock(wait->mutex);
	wait->was_unlocked = pace_settle(false);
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
	if (round <= 2 && !can_skip(wait->kind, wait->length_ns)) {
		wait->is_skipped = false;
		wait->round = 1;
		wait->was_unlocked = wait->mutex != NULL;
		return wait->mutex == NULL && try_for(wait, wait->length_ns);
	}
	pthread_testcancel();
	pace_pass(wait->length_ns, false, false);
	return false;
}
