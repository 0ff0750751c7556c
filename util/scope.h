#ifndef UTIL_SCOPE_H
#define UTIL_SCOPE_H

/* Things that are undone at the end of the block that asks for them. */

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static inline int cancel_disable(void) {
	int before;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
	return before;
}

static inline void cancel_restore(const int *before) {
	pthread_setcancelstate(*before, &(int){0});
}

/* A thread must not be cancelled in a system call that only glprof has added. */
#define NO_CANCELLING() \
	const int cancel_state __attribute__((cleanup(cancel_restore), unused)) = cancel_disable()

static inline void unlock_mutex(pthread_mutex_t *const *mutex) {
	pthread_mutex_unlock(*mutex);
}

#define HOLD_LOCK(mutex) \
	pthread_mutex_t *const held_mutex __attribute__((cleanup(unlock_mutex), unused)) = (mutex); \
	pthread_mutex_lock(held_mutex)

static inline void restore_errno(const int *saved) {
	errno = *saved;
}

#define KEEP_ERRNO() const int kept_errno __attribute__((cleanup(restore_errno), unused)) = errno

static inline void close_if_open(const int *fd) {
	KEEP_ERRNO();
	if (*fd >= 0) {
		close(*fd);
	}
}

/* For a descriptor, or -1. */
#define SCOPED_FD __attribute__((cleanup(close_if_open)))

#endif
