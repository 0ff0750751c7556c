/* The library's own calls of these functions go straight to libc. Another preload, such as
 * libfaketime, may give the program a clock of its own, which must not reach the report or make our
 * waits end at the wrong time. None of them is exported. */

#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#include "preload/link/loader.h"

/* ThreadSanitizer has to see the waits. */
#ifndef __SANITIZE_THREAD__

#define EACH_FUNCTION(X) \
	X(clock_gettime, (clockid_t clock, struct timespec * time), (clock, time)) \
	X(nanosleep, (const struct timespec *time, struct timespec *rest), (time, rest)) \
	X(pthread_cond_timedwait, \
	  (pthread_cond_t * condition, pthread_mutex_t * lock, const struct timespec *end), \
	  (condition, lock, end)) \
	X(pthread_mutex_timedlock, (pthread_mutex_t * lock, const struct timespec *end), (lock, end)) \
	X(pthread_timedjoin_np, (pthread_t id, void **result, const struct timespec *end), \
	  (id, result, end))

static struct {
#define MEMBER(name, parameters, arguments) \
	__typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
	EACH_FUNCTION(MEMBER)
} real;

/* The first reading of the clock is made as the library is loaded. A lookup in libpthread goes on
 * to libc, whichever of the two has the function. */
static void find_all(void) {
	void *library = dlopen("libpthread.so.0", RTLD_LAZY | RTLD_NOLOAD);
#define FIND(name, parameters, arguments) \
	real.name = (__typeof__(real.name))loader_symbol(library != NULL ? library : RTLD_NEXT, #name);
	EACH_FUNCTION(FIND)
}

#define DEFINE(name, parameters, arguments) \
	int name parameters { \
		if (real.name == NULL) { \
			find_all(); \
		} \
		return real.name arguments; \
	}
EACH_FUNCTION(DEFINE)

#endif
