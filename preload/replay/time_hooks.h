#ifndef PRELOAD_REPLAY_TIME_HOOKS_H
#define PRELOAD_REPLAY_TIME_HOOKS_H

/* For the wrappers that take a time. A 32-bit libc has a second function for each, with 64-bit
 * times, so there their files are compiled twice; libc's headers then rename the wrappers. */

#include <errno.h>

#include "preload/replay/pace.h"
#include "preload/replay/wait.h"
#include "util/clock.h"

#if defined(_TIME_BITS) && _TIME_BITS == 64
#define NEXT_TIMED(function, wide_name) NEXT_AS(__typeof__(function), wide_name)
#define HAS_FIRST_NAMES 0
#else
#define NEXT_TIMED(function, wide_name) NEXT(function)
#define HAS_FIRST_NAMES 1 /* for those that have no second */
#endif

/* Some programs wait until the end of time. */
static inline int64_t ns_of(const struct timespec *time) {
	const int64_t far_s = sizeof(time_t) == 4 ? INT32_MAX : FOREVER / 2 / NS_PER_S;
	return time == NULL || time->tv_sec >= far_s ? FOREVER
	                                             : time->tv_sec * NS_PER_S + time->tv_nsec;
}

/* The real function refuses any other. */
static inline bool is_valid(const struct timespec *time) {
	return time != NULL && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < NS_PER_S;
}

/* A deadline is on the fixed clock if the program gives it, or has got it for a library from the
 * C++ runtime. */
static inline bool is_fixed_deadline(const void *caller, clockid_t clock,
                                     const struct timespec *deadline) {
	return is_valid(deadline) && ns_of(deadline) != FOREVER && fixed_origin(clock) >= 0 &&
	       (is_fixed_for(caller) || (self.read_fixed_clock && !self.is_inside));
}

/* A condition or a timer does not tell its clock, but the time of day is far from the uptime. */
static inline clockid_t clock_of(const struct timespec *deadline) {
	return ns_of(deadline) > fixed_origin(CLOCK_REALTIME) / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

static inline int64_t time_until(clockid_t clock, const struct timespec *deadline) {
	return max64(ns_of(deadline) - fixed_origin(clock) - fixed_now(), 0);
}

static inline struct timespec real_deadline(clockid_t clock, int64_t length_ns) {
	struct timespec now;
	NEXT_TIMED(clock_gettime, "__clock_gettime64")(clock, &now);
	return clock_timespec(ns_of(&now) + length_ns);
}

#endif
