#include "cli/processes/remote.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "settings/control.h"
#include "util/clock.h"

#define REPLY_PATIENCE_S 5
#define LANDING_PATIENCE_NS NS_PER_S

void remote_list(struct pid_list *pids) {
	FILE *sockets = fopen("/proc/net/unix", "re");
	char line[512];
	while (sockets != NULL && fgets(line, sizeof(line), sockets) != NULL) {
		const char *name = strstr(line, " @" CONTROL_PREFIX);
		pid_t pid = name != NULL ? (pid_t)strtol(name + strlen(" @" CONTROL_PREFIX), NULL, 10) : 0;
		char folder[32];
		struct stat owner;
		snprintf(folder, sizeof(folder), "/proc/%d", pid);
		bool wanted = pid > 0 && stat(folder, &owner) == 0 && owner.st_uid == geteuid();
		for (size_t i = 0; i < pids->count; i++) {
			wanted &= pids->items[i] != pid;
		}
		if (wanted && array_reserve(pids, pids->count + 1)) {
			pids->items[pids->count++] = pid;
		}
	}
	if (sockets != NULL) {
		fclose(sockets);
	}
}

static json_t *converse(int fd, pid_t pid, const char *request) {
	struct sockaddr_un address;
	socklen_t size = control_address(&address, pid);
	struct timeval patience = {.tv_sec = REPLY_PATIENCE_S};
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (connect(fd, (struct sockaddr *)&address, size) != 0) {
		return NULL;
	}
	if (!control_peer_is_same_user(fd)) {
		errno = EPERM;
		return NULL;
	}
	char reply[8 * PATH_MAX];
	ssize_t got = send(fd, request, strlen(request), MSG_NOSIGNAL) < 0
	                  ? -1
	                  : recv(fd, reply, sizeof(reply), 0);
	if (got < 0) {
		return NULL;
	}
	json_t *status = json_loadb(reply, (size_t)got, 0, NULL);
	errno = EPROTO;
	return status;
}

json_t *remote_ask(pid_t pid, const char *request) {
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0) {
		return NULL;
	}
	json_t *status = converse(fd, pid, request);
	int cause = errno;
	close(fd);
	errno = cause;
	return status;
}

json_t *remote_stop(pid_t pid) {
	int64_t deadline = clock_now() + LANDING_PATIENCE_NS;
	json_t *status = remote_ask(pid, "stop");
	while (json_integer_value(json_object_get(status, "framesInFlight")) > 0 &&
	       clock_now() < deadline) {
		json_decref(status);
		status = remote_ask(pid, "status");
	}
	if (status == NULL) {
		return NULL;
	}
	json_decref(status);
	return remote_ask(pid, "flush");
}
