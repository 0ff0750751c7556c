/* Runtimes ask the kernel for the time and for seeds, and wait for threads, through syscall(). */

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/replay/seeds.h"
#include "preload/replay/time_hooks.h"

#define MOST_ARGUMENTS 6

static long pass_on(long number, const long *words) {
	return NEXT(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* One kind of wait takes a length, and the other a deadline. */
static long wait_on_futex(const void *caller, long *words) {
	const struct timespec *time = (const void *)words[3];
	long operation = words[1] & FUTEX_CMD_MASK;
	clockid_t clock = words[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
	bool has_deadline = operation == FUTEX_WAIT_BITSET && is_fixed_deadline(caller, clock, time);
	if (!has_deadline && !(operation == FUTEX_WAIT && is_valid(time) && ns_of(time) != FOREVER &&
	                       is_fixed_for(caller))) {
		return pass_on(SYS_futex, words);
	}
	struct timespec real;
	words[3] = (long)&real;
	for (WAIT(WAIT_THREAD, has_deadline ? time_until(clock, time) : ns_of(time));
	     wait_again(&wait);) {
		real = has_deadline ? real_deadline(clock, wait.real_ns) : clock_timespec(wait.real_ns);
		long result = pass_on(SYS_futex, words);
		if (result == 0 || errno != ETIMEDOUT) {
			return result;
		}
	}
	errno = ETIMEDOUT;
	return -1;
}

/* Like libc's, it reads six arguments whether they were given or not. */
EXPORT EARLY long syscall(long number, ...) {
	long words[MOST_ARGUMENTS];
	va_list rest;
	va_start(rest, number);
	for (int i = 0; i < MOST_ARGUMENTS; i++) {
		words[i] = va_arg(rest, long);
	}
	va_end(rest);
	if (number == SYS_futex) {
		return wait_on_futex(CALLER, words);
	}
	if (number == SYS_getrandom && is_fixed_for(CALLER)) {
		seeds_fill((void *)words[0], (size_t)words[1]);
		return words[1];
	}
	if (number == SYS_clock_gettime && fixed_origin((clockid_t)words[0]) >= 0 &&
	    is_fixed_for(CALLER)) {
		*(struct timespec *)words[1] = clock_timespec(pace_read((clockid_t)words[0], CALLER));
		return 0;
	}
	return pass_on(number, words);
}
