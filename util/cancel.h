#ifndef UTIL_CANCEL_H
#define UTIL_CANCEL_H

/* A program may cancel a thread, and must find no cancellation point that glprof has added. */

#include <pthread.h>

static inline int cancel_disable(void) {
	int before;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
	return before;
}

static inline void cancel_restore(const int *before) {
	pthread_setcancelstate(*before, &(int){0});
}

/* The thread cannot be cancelled from here to the end of the block. */
#define NO_CANCELLING() \
	const int cancel_state __attribute__((cleanup(cancel_restore), unused)) = cancel_disable()

#endif
