/* The wrappers that wait for another thread until a deadline. */

#include <dlfcn.h>
#include <semaphore.h>
#include <threads.h>

#include "preload/replay/time_hooks.h"

/* The body of a wrapper. `call` uses `deadline`, and `has_timed_out` its `result`. */
#define WAIT_UNTIL(clock, lock, call, has_timed_out, timeout_result) \
	if (!is_fixed_deadline(CALLER, clock, deadline)) { \
		return call; \
	} \
	struct timespec real; \
	WAIT(WAIT_THREAD, time_until(clock, deadline)); \
	wait.mutex = lock; \
	deadline = &real; \
	while (wait_again(&wait)) { \
		real = real_deadline(clock, wait.real_ns); \
		int result = call; \
		if (!(has_timed_out)) { \
			return result; \
		} \
	} \
	return wait.was_unlocked ? 0 : (timeout_result)

#define RETURNING_ERRNO(clock, lock, call) \
	WAIT_UNTIL(clock, lock, call, result == ETIMEDOUT, ETIMEDOUT)
#define SETTING_ERRNO(clock, call) \
	WAIT_UNTIL(clock, NULL, call, result != 0 && errno == ETIMEDOUT, (errno = ETIMEDOUT, -1))

/* On x86, programs from before 2003 have another kind of condition, under the same name. */
#if HAS_FIRST_NAMES && (defined(__x86_64__) || defined(__i386__))

#ifdef __x86_64__
#define OLD_VERSION "GLIBC_2.2.5"
#else
#define OLD_VERSION "GLIBC_2.0"
#endif
#define NEW_VERSION "GLIBC_2.3.2"

typedef int condition_wait(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);

#define VERSIONED_WAIT(name, version, separator) \
	condition_wait name; \
	__asm__(".symver " #name ", pthread_cond_timedwait" separator version); \
	EXPORT int name(pthread_cond_t *condition, pthread_mutex_t *mutex, \
	                const struct timespec *deadline) { \
		static condition_wait *_Atomic next; \
		if (next == NULL) { \
			next = (condition_wait *)dlvsym(RTLD_NEXT, "pthread_cond_timedwait", version); \
		} \
		clockid_t clock = clock_of(deadline); \
		RETURNING_ERRNO(clock, mutex, next(condition, mutex, deadline)); \
	}
VERSIONED_WAIT(versioned_wait_old, OLD_VERSION, "@")
VERSIONED_WAIT(versioned_wait_new, NEW_VERSION, "@@")

#else

EXPORT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline) {
	clockid_t clock = clock_of(deadline);
	RETURNING_ERRNO(clock, mutex,
	                NEXT_TIMED(pthread_cond_timedwait,
	                           "__pthread_cond_timedwait64")(condition, mutex, deadline));
}

#endif

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *deadline) {
	RETURNING_ERRNO(clock, mutex,
	                NEXT_TIMED(pthread_cond_clockwait,
	                           "__pthread_cond_clockwait64")(condition, mutex, clock, deadline));
}

EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
	WAIT_UNTIL(CLOCK_REALTIME, (pthread_mutex_t *)mutex,
	           NEXT_TIMED(cnd_timedwait, "__cnd_timedwait64")(condition, mutex, deadline),
	           result == thrd_timedout, thrd_timedout);
}

EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline) {
	WAIT_UNTIL(CLOCK_REALTIME, NULL,
	           NEXT_TIMED(mtx_timedlock, "__mtx_timedlock64")(mutex, deadline),
	           result == thrd_timedout, thrd_timedout);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
	SETTING_ERRNO(CLOCK_REALTIME,
	              NEXT_TIMED(sem_timedwait, "__sem_timedwait64")(semaphore, deadline));
}

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline) {
	SETTING_ERRNO(clock,
	              NEXT_TIMED(sem_clockwait, "__sem_clockwait64")(semaphore, clock, deadline));
}

/* Each lock has a function for the time of day, and one that takes a clock. */
#define LOCK_WRAPPERS(type, timed, clocked) \
	EXPORT int timed(type lock, const struct timespec *deadline) { \
		RETURNING_ERRNO(CLOCK_REALTIME, NULL, \
		                NEXT_TIMED(timed, "__" #timed "64")(lock, deadline)); \
	} \
	EXPORT int clocked(type lock, clockid_t clock, const struct timespec *deadline) { \
		RETURNING_ERRNO(clock, NULL, \
		                NEXT_TIMED(clocked, "__" #clocked "64")(lock, clock, deadline)); \
	}
LOCK_WRAPPERS(pthread_mutex_t *, pthread_mutex_timedlock, pthread_mutex_clocklock)
LOCK_WRAPPERS(pthread_rwlock_t *, pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock)
LOCK_WRAPPERS(pthread_rwlock_t *, pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock)

EXPORT int pthread_timedjoin_np(pthread_t id, void **value, const struct timespec *deadline) {
	RETURNING_ERRNO(
	    CLOCK_REALTIME, NULL,
	    NEXT_TIMED(pthread_timedjoin_np, "__pthread_timedjoin_np64")(id, value, deadline));
}

EXPORT int pthread_clockjoin_np(pthread_t id, void **value, clockid_t clock,
                                const struct timespec *deadline) {
	RETURNING_ERRNO(
	    clock, NULL,
	    NEXT_TIMED(pthread_clockjoin_np, "__pthread_clockjoin_np64")(id, value, clock, deadline));
}
