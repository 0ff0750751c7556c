#include "cli/process/handover.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>

#include "protocol/rendezvous.h"
#include "util/path.h"

#define PATIENCE_US 100000 /* between a process's connecting and its sending */

/* The folder's path may be longer than an address can be. */
int handover_listen(const char *notes) {
	char path[PATH_MAX];
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(path, sizeof(path), "%s", notes);
	int folder = open(dirname(path), O_PATH | O_CLOEXEC);
	if (folder < 0) {
		return -1;
	}
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s" HANDOVER_SUFFIX,
	         folder, path_name(notes));
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	fd = rendezvous_keep(fd, fd >= 0 &&
	                             bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	                             listen(fd, SOMAXCONN) == 0);
	close(folder);
	return fd;
}

void handover_close(int listener, const char *notes) {
	char path[PATH_MAX];
	if (listener >= 0) {
		snprintf(path, sizeof(path), "%s" HANDOVER_SUFFIX, notes);
		unlink(path);
		close(listener);
	}
}

static bool read_packet(int client, struct handover *handover) {
	struct ucred peer;
	char kind;
	union one_descriptor control;
	struct iovec parts[] = {{&kind, 1}, {handover->text, sizeof(handover->text) - 1}};
	struct msghdr message = {.msg_iov = parts,
	                         .msg_iovlen = LENGTH(parts),
	                         .msg_control = &control,
	                         .msg_controllen = sizeof(control)};
	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = PATIENCE_US},
	           sizeof(struct timeval));
	if (!control_read_peer(client, &peer)) {
		return false;
	}
	ssize_t size = recvmsg(client, &message, MSG_CMSG_CLOEXEC);
	if (size < 1 || CMSG_FIRSTHDR(&message) == NULL ||
	    control.header.cmsg_len < CMSG_LEN(sizeof(int))) {
		return false;
	}
	handover->kind = (enum handover_kind)kind;
	handover->pid = peer.pid;
	handover->text[size - 1] = '\0';
	memcpy(&handover->fd, CMSG_DATA(&control.header), sizeof(handover->fd));
	return true;
}

bool handover_receive(int listener, struct handover *handover) {
	bool received = false;
	for (int client; !received && listener >= 0 &&
	                 (client = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
		received = read_packet(client, handover);
		close(client);
	}
	return received;
}
