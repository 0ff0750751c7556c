#ifndef PROTOCOL_CONTROL_H
#define PROTOCOL_CONTROL_H

/* What `glprof ctl` and the library agree on. The client sends one packet with a word: start,
 * stop, flush, seal (end the reports for good) or status. The reply is one packet with a JSON
 * object. */

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/common.h"

/* In the reply, under --cpu: the value of STACKS_VARIABLE. */
#define CONTROL_STACKS_KEY "stacks"

/* The number of the namespace behind a link in /proc, or 0. */
static inline unsigned long namespace_at(const char *link) {
	struct stat status;
	return stat(link, &status) == 0 ? (unsigned long)status.st_ino : 0;
}

/* An abstract Unix socket: no port, and no file to leave behind. `pid` is the one that the process
 * has in its own namespace; in two sandboxes that is often the same. */
static inline socklen_t control_address(struct sockaddr_un *address, pid_t pid,
                                        unsigned long pid_namespace) {
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	int length = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "glprof-ctl-%d-%lu",
	                      pid, pid_namespace);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

/* Reads who is at the other end, and tells whether it is this user. */
static inline bool control_read_peer(int fd, struct ucred *peer) {
	socklen_t size = sizeof(*peer);
	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) == 0 && peer->uid == geteuid();
}

/* Abstract sockets have no permissions, so each side checks the other. */
static inline bool control_peer_is_same_user(int fd) {
	struct ucred peer;
	return control_read_peer(fd, &peer);
}

#endif
