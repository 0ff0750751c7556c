#include "protocol/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/path.h"
#include "util/scope.h"

/* The same in both word sizes. */
struct header {
	uint32_t kind, pid, size;
};

union one_descriptor {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

bool channel_send(int fd, enum message_kind kind, const void *bytes, size_t size, int attached) {
	struct header header = {kind, (uint32_t)getpid(), (uint32_t)size};
	union one_descriptor control = {.room = {0}};
	control.header = (struct cmsghdr){
	    .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(&control.header), &attached, sizeof(attached));
	struct msghdr message = {.msg_iov = &(struct iovec){&header, sizeof(header)},
	                         .msg_iovlen = 1,
	                         .msg_control = &control,
	                         .msg_controllen = attached >= 0 ? sizeof(control) : 0};
	ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(fd, &message, MSG_NOSIGNAL));
	for (size_t done = 0; sent > 0 && done < size; done += (size_t)sent) {
		sent = TEMP_FAILURE_RETRY(send(fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL));
	}
	return sent > 0;
}

static bool read_peer(int fd, struct ucred *peer) {
	socklen_t size = sizeof(*peer);
	errno = EPERM;
	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) == 0 && peer->uid == geteuid();
}

bool channel_peer_is_same_user(int fd) {
	return read_peer(fd, &(struct ucred){0});
}

bool channel_receive(int fd, struct message *message, size_t limit) {
	struct ucred peer;
	struct header header;
	union one_descriptor control;
	struct msghdr first = {.msg_iov = &(struct iovec){&header, sizeof(header)},
	                       .msg_iovlen = 1,
	                       .msg_control = &control,
	                       .msg_controllen = sizeof(control)};
	*message = (struct message){.fd = -1};
	if (!read_peer(fd, &peer)) {
		return false;
	}
	errno = EPROTO;
	if (TEMP_FAILURE_RETRY(recvmsg(fd, &first, MSG_CMSG_CLOEXEC)) != sizeof(header)) {
		return false;
	}
	*message = (struct message){header.kind, peer.pid, (pid_t)header.pid, .fd = -1};
	struct buffer *bytes = &message->bytes;
	bool whole = header.size <= limit && buffer_room(bytes, header.size) != NULL;
	while (whole && bytes->count < header.size) {
		ssize_t got = TEMP_FAILURE_RETRY(
		    recv(fd, bytes->items + bytes->count, header.size - bytes->count, 0));
		bytes->count += (size_t)max64(got, 0);
		whole = got > 0;
	}
	if (CMSG_FIRSTHDR(&first) != NULL && control.header.cmsg_len >= CMSG_LEN(sizeof(int))) {
		memcpy(&message->fd, CMSG_DATA(&control.header), sizeof(message->fd));
	}
	if (!whole && message->fd >= 0) {
		close(message->fd);
	}
	return whole;
}

void channel_set_timeout(int fd, int64_t ns) {
	struct timeval time = {(time_t)(ns / NS_PER_S), (suseconds_t)(ns % NS_PER_S / NS_PER_US)};
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof(time));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof(time));
}

socklen_t channel_address(struct sockaddr_un *address, pid_t pid, unsigned long pid_namespace) {
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	int length = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "glprof-ctl-%d-%lu",
	                      pid, pid_namespace);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

unsigned long namespace_at(const char *link) {
	struct stat status;
	return stat(link, &status) == 0 ? (unsigned long)status.st_ino : 0;
}

/* The folder's path may be longer than an address can be, so the way leads through /proc. */
int channel_open_beside(const char *notes, bool listens) {
	SCOPED struct buffer path = {0};
	buffer_add(&path, notes, (size_t)(path_name(notes) - notes));
	SCOPED_FD int folder = open(buffer_text(&path), O_PATH | O_CLOEXEC);
	if (folder < 0) {
		return -1;
	}
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	const struct sockaddr *any = (struct sockaddr *)&address;
	snprintf(address.sun_path, sizeof(address.sun_path),
	         "/proc/thread-self/fd/%d/%s" CHANNEL_SUFFIX, folder, path_name(notes));
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	bool opened =
	    listens ? bind(fd, any, sizeof(address)) == 0 && listen(fd, SOMAXCONN) == 0
	            : connect(fd, any, sizeof(address)) == 0 && ioctl(fd, FIONBIO, &(int){0}) == 0;
	if (!opened && fd >= 0) {
		close(fd);
	}
	return opened ? fd : -1;
}
