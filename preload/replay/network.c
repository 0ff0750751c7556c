/* Notes that the program uses the network, which may be why its runs differ. */

#undef _FORTIFY_SOURCE /* which would define some of these in libc's headers */

#include <sys/socket.h>

#include "preload/replay/callers.h"
#include "util/scope.h"

static ssize_t note_use(const void *caller, int fd, ssize_t result) {
	KEEP_ERRNO();
	int domain = AF_UNIX;
	if ((result >= 0 || errno == EINPROGRESS) && !(influences & INFLUENCE_NETWORK) &&
	    is_fixed_for(caller)) {
		getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof(domain)});
	}
	influences |= domain == AF_INET || domain == AF_INET6 ? INFLUENCE_NETWORK : 0;
	return result;
}

EXPORT int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
	return (int)note_use(CALLER, fd, NEXT(connect)(fd, address, size));
}

EXPORT ssize_t recv(int fd, void *bytes, size_t size, int flags) {
	return note_use(CALLER, fd, NEXT(recv)(fd, bytes, size, flags));
}

EXPORT ssize_t recvfrom(int fd, void *bytes, size_t size, int flags, __SOCKADDR_ARG address,
                        socklen_t *address_size) {
	return note_use(CALLER, fd, NEXT(recvfrom)(fd, bytes, size, flags, address, address_size));
}

EXPORT ssize_t recvmsg(int fd, struct msghdr *message, int flags) {
	return note_use(CALLER, fd, NEXT(recvmsg)(fd, message, flags));
}
