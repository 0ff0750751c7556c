#include "preload/replay/wait.h"

#include "preload/replay/pace.h"
#include "preload/replay/player.h"
#include "util/scope.h"

/* Up to this, a wait for input is taken for an animation's timer. A longer one gets some real time
 * first, for what the X server or another process may still send. */
#define LONGEST_TIMER_NS NS_PER_S
#define INPUT_GRACE_NS (100 * NS_PER_MS)

#define THREAD_GRACE_NS (200 * NS_PER_US) /* to take the lock that the wait has let go */

#define LOOK_NS (200 * NS_PER_US) /* at the pacer, while the main thread sleeps */

static bool is_for_answer(const struct wait *wait) {
	return wait->kind == WAIT_THREAD || wait->kind == WAIT_FILES;
}

static bool is_known_limiter(const struct wait *wait) {
	return is_for_answer(wait) && limiter_is_at(wait->site) && pace_is_early_in_frame();
}

/* A long wait for an answer would take a time-out for a failure. And a thread that sleeps now may
 * bring the answer in time. */
static bool can_skip(const struct wait *wait) {
	int64_t ns = wait->length_ns;
	if (!thread_is_pacer() || !pace_has_begun() || ns == 0) {
		return false;
	}
	if (is_for_answer(wait)) {
		return ns <= LONGEST_LIMITER_NS && (is_known_limiter(wait) || !threads_wake_within(ns));
	}
	return wait->kind == WAIT_SLEEP ? ns != FOREVER : ns <= LONGEST_TIMER_NS || player_goes_on();
}

struct wait wait_begin(enum wait_kind kind, int64_t length_ns) {
	struct wait wait = {.kind = kind,
	                    .site = self.call_site,
	                    .began_ns = fixed_now(),
	                    .length_ns = max64(length_ns, 0)};
	wait.is_skipped = can_skip(&wait);
	return wait;
}

static bool try_for(struct wait *wait, int64_t real_ns) {
	wait->real_ns = real_ns;
	return true;
}

/* The pacer is blocked when the clock moves, so both threads go on with the same time. */
static bool sleep_as_main_thread(struct wait *wait) {
	bool is_blocked = pacer_state() == PACER_BLOCKED;
	bool is_limiter = wait->main_sleep == MAIN_SLEEP_LIMITER;
	int64_t left_ns = wait->real_began_ns + wait->length_ns - real_now();
	limiter_note_main_sleep(is_blocked && left_ns <= 0, wait->blocked_looks > 1 && !is_blocked);
	wait->blocked_looks = is_blocked ? wait->blocked_looks + 1 : 0;
	if (left_ns > 0 && !(is_limiter && is_blocked)) {
		return try_for(wait, min64(left_ns, LOOK_NS));
	}
	if (is_blocked) {
		self.floor_ns = wait->began_ns + wait->length_ns;
	}
	if (is_blocked && is_limiter) {
		fixed_advance_to(self.floor_ns);
	}
	return false;
}

static bool wait_as_other_thread(struct wait *wait, unsigned round) {
	if (round == 0 && wait->kind == WAIT_SLEEP) {
		thread_note_sleep(wait->length_ns);
		wait->main_sleep = thread_is_main() && pace_has_begun()
		                       ? limiter_judge_main_sleep(wait->length_ns)
		                       : MAIN_SLEEP_OTHER;
	}
	if (wait->main_sleep != MAIN_SLEEP_OTHER) {
		return sleep_as_main_thread(wait);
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
		wait->has_run_out = true;
		pace_pass(wait->length_ns, true, false);
	} else if (wait->kind == WAIT_SLEEP) {
		pace_settle_in_sleep();
	}
	return round == 0 && try_for(wait, wait->length_ns);
}

void wait_finish(const struct wait *wait) {
	if (is_for_answer(wait) && wait->length_ns > 0 && !wait->was_unlocked && thread_is_pacer()) {
		limiter_note_wait(wait->site, wait->has_run_out);
	}
	if (host == NULL && wait->round == 1 && wait->real_began_ns != 0 && thread_is_pacer()) {
		KEEP_ERRNO();
		pace_note_woken_wait(real_now() - wait->real_began_ns);
	}
}

static bool settle(struct wait *wait) {
	if (!is_for_answer(wait)) {
		return pace_settle_in_sleep();
	}
	if (wait->mutex == NULL || !threads_exist()) {
		return threads_settle() > 0;
	}
	pthread_mutex_unlock(wait->mutex);
	wait->was_unlocked = threads_settle() > 0;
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
		return try_for(wait, wait->kind == WAIT_THREAD && threads_exist() && !is_known_limiter(wait)
		                         ? THREAD_GRACE_NS
		                         : 0);
	}
	if (wait->kind == WAIT_INPUT) {
		return skip_to_input(wait, round);
	}
	if (round <= 1 && !is_known_limiter(wait) && settle(wait) && wait->kind != WAIT_SLEEP) {
		return wait->mutex == NULL && try_for(wait, 0);
	}
	if (round <= 2 && !can_skip(wait)) {
		wait->is_skipped = false;
		wait->round = 1;
		wait->was_unlocked = wait->mutex != NULL;
		return wait->mutex == NULL && try_for(wait, wait->length_ns);
	}
	pthread_testcancel();
	wait->has_run_out = true;
	pace_pass(wait->length_ns, false, false);
	return false;
}
