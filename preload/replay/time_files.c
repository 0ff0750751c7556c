/* The wrappers that wait for files. */

#undef _FORTIFY_SOURCE /* which would define some of them in libc's headers */

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "preload/replay/connections.h"
#include "preload/replay/time_hooks.h"

/* The result points into `room`. */
static const struct timespec *timeout_of(const struct wait *wait, struct timespec *room) {
	*room = clock_timespec(wait->real_ns != FOREVER ? wait->real_ns : 0);
	return wait->real_ns != FOREVER ? room : NULL;
}

static enum wait_kind kind_of(bool has_files, bool has_connection) {
	return !has_files                                           ? WAIT_SLEEP
	       : has_connection || connections_are_read_elsewhere() ? WAIT_INPUT
	                                                            : WAIT_FILES;
}

static int poll_for(struct pollfd *files, nfds_t count, int64_t ns, const sigset_t *signals) {
	bool has_connection = false;
	for (nfds_t i = 0; i < count; i++) {
		has_connection |= connection_has_fd(files[i].fd);
	}
	int ready = 0;
	struct timespec room;
	for (WAIT(kind_of(count > 0, has_connection), ns); ready == 0 && wait_again(&wait);) {
		ready = NEXT_TIMED(ppoll, "__ppoll64")(files, count, timeout_of(&wait, &room), signals);
	}
	return ready;
}

/* Without a time, there is nothing to fix. */
static bool waits_fixed(const void *caller, const struct timespec *timeout) {
	return (timeout == NULL || (is_valid(timeout) && ns_of(timeout) > 0)) && is_fixed_for(caller);
}

EXPORT int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                 const sigset_t *signals) {
	return waits_fixed(CALLER, timeout)
	           ? poll_for(files, count, ns_of(timeout), signals)
	           : NEXT_TIMED(ppoll, "__ppoll64")(files, count, timeout, signals);
}

/* A call that times out empties the sets, which may be of any length. */
static int select_for(int count, fd_set *const sets[3], int64_t ns, const sigset_t *signals) {
	size_t size = ((size_t)count + NFDBITS - 1) / NFDBITS * sizeof(fd_mask);
	fd_set wanted[3];
	bool has_connection = false;
	for (int i = 0; i < 3; i++) {
		FD_ZERO(&wanted[i]);
		memcpy(&wanted[i], sets[i] ?: &wanted[i], sets[i] != NULL ? size : 0);
	}
	for (int fd = 0; fd < count; fd++) {
		has_connection |= FD_ISSET(fd, &wanted[0]) && connection_has_fd(fd);
	}
	bool has_files = count > 0 && (sets[0] != NULL || sets[1] != NULL || sets[2] != NULL);
	int ready = 0;
	struct timespec room;
	for (WAIT(kind_of(has_files, has_connection), ns); ready == 0 && wait_again(&wait);) {
		for (int i = 0; i < 3; i++) {
			memmove(sets[i] ?: &wanted[i], &wanted[i], size);
		}
		ready = NEXT_TIMED(pselect, "__pselect64")(count, sets[0], sets[1], sets[2],
		                                           timeout_of(&wait, &room), signals);
	}
	return ready;
}

EXPORT int pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                   const struct timespec *timeout, const sigset_t *signals) {
	return count >= 0 && count <= FD_SETSIZE && waits_fixed(CALLER, timeout)
	           ? select_for(count, (fd_set *[]){reads, writes, errors}, ns_of(timeout), signals)
	           : NEXT_TIMED(pselect, "__pselect64")(count, reads, writes, errors, timeout, signals);
}

/* Linux leaves the time that remains in `timeout`. */
EXPORT int select(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                  struct timeval *timeout) {
	struct timespec length = {0};
	if (timeout != NULL) {
		length = clock_timespec(timeout->tv_usec * NS_PER_US);
		length.tv_sec += timeout->tv_sec;
	}
	const struct timespec *given = timeout != NULL ? &length : NULL;
	if (count < 0 || count > FD_SETSIZE || !waits_fixed(CALLER, given)) {
		return NEXT_TIMED(select, "__select64")(count, reads, writes, errors, timeout);
	}
	int ready = select_for(count, (fd_set *[]){reads, writes, errors}, ns_of(given), NULL);
	if (ready == 0 && timeout != NULL) {
		*timeout = (struct timeval){0};
	}
	return ready;
}

#if HAS_FIRST_NAMES

static int64_t ns_of_ms(int ms) {
	return ms >= 0 ? ms * NS_PER_MS : FOREVER;
}

EXPORT int poll(struct pollfd *files, nfds_t count, int ms) {
	return ms != 0 && is_fixed_for(CALLER) ? poll_for(files, count, ns_of_ms(ms), NULL)
	                                       : NEXT(poll)(files, count, ms);
}

/* What a program calls if it was built with _FORTIFY_SOURCE. */
int checked_poll(struct pollfd *files, nfds_t count, int ms, size_t size) __asm__("__poll_chk");
EXPORT int checked_poll(struct pollfd *files, nfds_t count, int ms, size_t size) {
	return ms != 0 && count <= size / sizeof(*files) && is_fixed_for(CALLER)
	           ? poll_for(files, count, ns_of_ms(ms), NULL)
	           : NEXT_AS(__typeof__(checked_poll), "__poll_chk")(files, count, ms, size);
}

int checked_ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                  const sigset_t *signals, size_t size) __asm__("__ppoll_chk");
EXPORT int checked_ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                         const sigset_t *signals, size_t size) {
	return count <= size / sizeof(*files) && waits_fixed(CALLER, timeout)
	           ? poll_for(files, count, ns_of(timeout), signals)
	           : NEXT_AS(__typeof__(checked_ppoll), "__ppoll_chk")(files, count, timeout, signals,
	                                                               size);
}

/* Its files cannot be seen, so it is taken for the main loop. */
static int epoll_for(int fd, struct epoll_event *events, int most, int ms,
                     const sigset_t *signals) {
	int ready = 0;
	for (WAIT(kind_of(true, connections_exist()), ns_of_ms(ms)); ready == 0 && wait_again(&wait);) {
		int real_ms = wait.real_ns != FOREVER ? (int)(wait.real_ns / NS_PER_MS) : -1;
		ready = NEXT(epoll_pwait)(fd, events, most, real_ms, signals);
	}
	return ready;
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int most, int ms,
                       const sigset_t *signals) {
	return ms != 0 && is_fixed_for(CALLER) ? epoll_for(fd, events, most, ms, signals)
	                                       : NEXT(epoll_pwait)(fd, events, most, ms, signals);
}

EXPORT int epoll_wait(int fd, struct epoll_event *events, int most, int ms) {
	return ms != 0 && is_fixed_for(CALLER) ? epoll_for(fd, events, most, ms, NULL)
	                                       : NEXT(epoll_wait)(fd, events, most, ms);
}

#endif
