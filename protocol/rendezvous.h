#ifndef PROTOCOL_RENDEZVOUS_H
#define PROTOCOL_RENDEZVOUS_H

/* How a program meets the command that steers it: after a swap, it connects to an abstract socket
 * whose name is in a variable.
 *
 * `glprof ab` listens only when it wants the program to stand aside, and closes the socket when it
 * may go on. So no frame has a pause in it. For `glprof why`, see trials.h. */

#include <errno.h>
#include <stddef.h>
#include <string.h>

#include "protocol/control.h"

#define TURN_VARIABLE "_GLPROF_TURN"
#define WHY_VARIABLE "_GLPROF_WHY"

static inline socklen_t rendezvous_address(struct sockaddr_un *address, const char *name) {
	size_t length = (size_t)min64((int64_t)strlen(name), sizeof(address->sun_path) - 1);
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	memcpy(address->sun_path + 1, name, length);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static inline int rendezvous_keep(int fd, bool good) {
	if (!good && fd >= 0) {
		close(fd);
	}
	return good ? fd : -1;
}

/* Both return a socket, or -1. */
static inline int rendezvous_listen(const char *name) {
	struct sockaddr_un address;
	socklen_t size = rendezvous_address(&address, name);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	return rendezvous_keep(fd, fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
	                               listen(fd, SOMAXCONN) == 0);
}

static inline int rendezvous_connect(const char *name) {
	struct sockaddr_un address;
	socklen_t size = rendezvous_address(&address, name);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	return rendezvous_keep(fd, fd >= 0 && connect(fd, (struct sockaddr *)&address, size) == 0 &&
	                               control_peer_is_same_user(fd));
}

/* Both move all the bytes, or return false. */
static inline bool rendezvous_send(int fd, const void *bytes, size_t size) {
	for (size_t done = 0; done < size;) {
		ssize_t sent = send(fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
		if (sent < 0 && errno != EINTR) {
			return false;
		}
		done += sent > 0 ? (size_t)sent : 0;
	}
	return true;
}

static inline bool rendezvous_receive(int fd, void *bytes, size_t size) {
	for (size_t done = 0; done < size;) {
		ssize_t got = recv(fd, (char *)bytes + done, size - done, 0);
		if (got == 0 || (got < 0 && errno != EINTR)) {
			return false;
		}
		done += got > 0 ? (size_t)got : 0;
	}
	return true;
}

#endif
