#ifndef PRELOAD_REPLAY_NEXT_H
#define PRELOAD_REPLAY_NEXT_H

/* The functions behind this library's wrappers. */

#include <sys/syscall.h>
#include <unistd.h>

#include "preload/link/loader.h"
#include "util/clock.h"

#define EXPORT __attribute__((visibility("default")))

/* The function that a call would reach without this library, or NULL. Its library then stays
 * loaded. */
void *next_function(void **cache, const char *name);

#define NEXT_AS(type, name) \
	({ \
		static void *cache; \
		(type *)next_function(&cache, name); /* NOLINT(bugprone-macro-parentheses) */ \
	})
#define NEXT(function) NEXT_AS(__typeof__(function), #function)

/* Whatever the program's clock says. */
static inline int64_t real_now(void) {
	struct timespec time;
	NEXT(clock_gettime)(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static inline void real_sleep(int64_t ns) {
	struct timespec time = clock_timespec(ns);
	NEXT(nanosleep)(&time, NULL);
}

static inline pid_t real_thread_id(void) {
	return (pid_t)NEXT(syscall)(SYS_gettid);
}

#endif
