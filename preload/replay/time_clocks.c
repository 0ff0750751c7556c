/* The wrappers that read a clock, sleep, or set a timer. */

#include <signal.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <threads.h>
#include <unistd.h>

#include "preload/replay/time_hooks.h"

static bool reads_fixed(const void *caller, clockid_t clock) {
	if (fixed_origin(clock) < 0) {
		return false;
	}
	bool is_fixed = is_fixed_for(caller);
	self.read_fixed_clock = self.is_inside ? self.read_fixed_clock : is_fixed;
	return is_fixed;
}

EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
	if (!reads_fixed(CALLER, clock)) {
		return NEXT_TIMED(clock_gettime, "__clock_gettime64")(clock, time);
	}
	*time = clock_timespec(pace_read(clock, CALLER));
	return 0;
}

EXPORT int timespec_get(struct timespec *time, int base) {
	if (base != TIME_UTC || !reads_fixed(CALLER, CLOCK_REALTIME)) {
		return NEXT_TIMED(timespec_get, "__timespec_get64")(time, base);
	}
	*time = clock_timespec(pace_read(CLOCK_REALTIME, CALLER));
	return base;
}

EXPORT int gettimeofday(struct timeval *time, void *zone) {
	bool is_fixed = reads_fixed(CALLER, CLOCK_REALTIME);
	int status =
	    !is_fixed || zone != NULL ? NEXT_TIMED(gettimeofday, "__gettimeofday64")(time, zone) : 0;
	struct timeval *volatile wanted = time; /* it may be NULL, whatever the header says */
	if (is_fixed && wanted != NULL) {
		struct timespec now = clock_timespec(pace_read(CLOCK_REALTIME, CALLER));
		*time = (struct timeval){now.tv_sec, (suseconds_t)(now.tv_nsec / NS_PER_US)};
	}
	return status;
}

EXPORT time_t time(time_t *out) {
	if (!reads_fixed(CALLER, CLOCK_REALTIME)) {
		return NEXT_TIMED(time, "__time64")(out);
	}
	time_t now = (time_t)(pace_read(CLOCK_REALTIME, CALLER) / NS_PER_S);
	return out != NULL ? *out = now : now;
}

/* Returns an errno. */
static int sleep_for(int64_t ns, struct timespec *rest) {
	int cause = 0;
	for (WAIT(WAIT_SLEEP, ns); cause == 0 && wait_again(&wait);) {
		struct timespec length = clock_timespec(wait.real_ns);
		cause = NEXT_TIMED(clock_nanosleep, "__clock_nanosleep_time64")(CLOCK_MONOTONIC, 0, &length,
		                                                                rest);
	}
	return cause;
}

static int as_status(int cause) {
	errno = cause != 0 ? cause : errno;
	return cause != 0 ? -1 : 0;
}

static bool sleeps_fixed(const void *caller, const struct timespec *length) {
	return is_valid(length) && ns_of(length) != FOREVER && is_fixed_for(caller);
}

EXPORT int nanosleep(const struct timespec *length, struct timespec *rest) {
	return sleeps_fixed(CALLER, length) ? as_status(sleep_for(ns_of(length), rest))
	                                    : NEXT_TIMED(nanosleep, "__nanosleep64")(length, rest);
}

EXPORT int thrd_sleep(const struct timespec *length, struct timespec *rest) {
	return sleeps_fixed(CALLER, length) ? as_status(sleep_for(ns_of(length), rest))
	                                    : NEXT_TIMED(thrd_sleep, "__thrd_sleep64")(length, rest);
}

EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *rest) {
	if (flags & TIMER_ABSTIME && is_fixed_deadline(CALLER, clock, time)) {
		return sleep_for(time_until(clock, time), NULL);
	}
	return flags == 0 && fixed_origin(clock) >= 0 && sleeps_fixed(CALLER, time)
	           ? sleep_for(ns_of(time), rest)
	           : NEXT_TIMED(clock_nanosleep, "__clock_nanosleep_time64")(clock, flags, time, rest);
}

/* The kernel's timers keep real time. A moment becomes a length. Returns the flags. */
static int make_relative(struct itimerspec *setting, int flags) {
	int64_t ns = ns_of(&setting->it_value);
	if (ns == 0 || ns == FOREVER || !is_valid(&setting->it_value)) {
		return flags;
	}
	if (flags & TIMER_ABSTIME) {
		ns = max64(time_until(clock_of(&setting->it_value), &setting->it_value), 1);
		setting->it_value = clock_timespec(ns);
	}
	pace_note_timer(ns);
	return 0;
}

EXPORT int timerfd_settime(int fd, int flags, const struct itimerspec *setting,
                           struct itimerspec *old) {
	struct itimerspec real = *setting;
	flags = is_fixed_for(CALLER) ? make_relative(&real, flags) : flags;
	return NEXT_TIMED(timerfd_settime, "__timerfd_settime64")(fd, flags, &real, old);
}

EXPORT int setitimer(__itimer_which_t which, const struct itimerval *setting,
                     struct itimerval *old) {
	if (which == ITIMER_REAL && setting != NULL && timerisset(&setting->it_value) &&
	    is_fixed_for(CALLER)) {
		pace_note_timer(setting->it_value.tv_sec * NS_PER_S +
		                setting->it_value.tv_usec * NS_PER_US);
	}
	return NEXT_TIMED(setitimer, "__setitimer64")(which, setting, old);
}

#if HAS_FIRST_NAMES

/* It is meant for CPU time, but old programs animate by it. */
EXPORT clock_t clock(void) {
	if (!is_fixed_for(CALLER)) {
		return NEXT(clock)();
	}
	return (clock_t)((pace_read(CLOCK_MONOTONIC, CALLER) - fixed_origin(CLOCK_MONOTONIC)) /
	                 (NS_PER_S / CLOCKS_PER_SEC));
}

EXPORT clock_t times(struct tms *usage) {
	clock_t ticks = NEXT(times)(usage);
	return is_fixed_for(CALLER)
	           ? (clock_t)(pace_read(CLOCK_MONOTONIC, CALLER) / (NS_PER_S / sysconf(_SC_CLK_TCK)))
	           : ticks;
}

/* libc's header calls it obsolete. */
struct old_time {
	time_t seconds;
	unsigned short ms;
	short zone, has_summer_time;
};
int ftime(struct old_time *time);

EXPORT int ftime(struct old_time *time) {
	int status = NEXT(ftime)(time);
	if (is_fixed_for(CALLER)) {
		struct timespec now = clock_timespec(pace_read(CLOCK_REALTIME, CALLER));
		time->seconds = now.tv_sec;
		time->ms = (unsigned short)(now.tv_nsec / NS_PER_MS);
	}
	return status;
}

EXPORT int usleep(useconds_t us) {
	return is_fixed_for(CALLER) ? as_status(sleep_for(us * NS_PER_US, NULL)) : NEXT(usleep)(us);
}

EXPORT unsigned sleep(unsigned seconds) {
	struct timespec rest = {0};
	if (seconds > INT32_MAX || !is_fixed_for(CALLER)) {
		return NEXT(sleep)(seconds);
	}
	return as_status(sleep_for(seconds * NS_PER_S, &rest)) != 0 ? (unsigned)rest.tv_sec : 0;
}

#endif
