#include "cli/process/remote.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "report/format/json/value.h"
#include "report/render/status_text.h"
#include "report/render/table.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/scope.h"

#define REPLY_PATIENCE_NS (5 * NS_PER_S)
#define MOST_REPLY_BYTES (1 << 20)
#define LANDING_PATIENCE_NS NS_PER_S

static socklen_t address_of(struct sockaddr_un *address, pid_t pid) {
	return channel_address(address, proc_inner_pid(pid), proc_namespace(pid, "pid"));
}

bool remote_listens(pid_t pid) {
	SCOPED struct buffer line = {0};
	SCOPED struct buffer sockets = {0};
	struct stat tasks;
	/* A process with one thread has no writer, and the table of sockets is slow to read. */
	buffer_printf(&line, "/proc/%d/task", pid);
	if (stat(buffer_text(&line), &tasks) != 0 || tasks.st_uid != geteuid() || tasks.st_nlink == 3) {
		return false;
	}
	struct sockaddr_un address;
	address_of(&address, pid);
	buffer_clear(&line);
	buffer_printf(&line, " @%s\n", address.sun_path + 1);
	return strstr(proc_read(&sockets, proc_living_thread(pid), "net/unix"), line.items) != NULL;
}

json_t *remote_send(pid_t pid, enum message_kind kind, const char *text) {
	struct sockaddr_un address;
	struct message reply = {0};
	SCOPED_FD int fd = proc_socket_beside(pid, SOCK_STREAM | SOCK_CLOEXEC);
	if (fd < 0) {
		return NULL;
	}
	channel_set_timeout(fd, REPLY_PATIENCE_NS);
	socklen_t size = address_of(&address, pid);
	bool answered = connect(fd, (struct sockaddr *)&address, size) == 0 &&
	                channel_peer_is_same_user(fd) &&
	                channel_send(fd, kind, text, strlen(text), -1) &&
	                channel_receive(fd, &reply, MOST_REPLY_BYTES);
	int cause = answered ? EPROTO : errno;
	json_t *status = answered ? json_loadb(reply.bytes.items, reply.bytes.count, 0, NULL) : NULL;
	json_object_set_new(status, "pid", json_integer(pid)); /* not the one inside a sandbox */
	array_finish(&reply.bytes);
	errno = cause;
	return status;
}

json_t *remote_stop(pid_t pid) {
	int64_t deadline = clock_now() + LANDING_PATIENCE_NS;
	json_auto_t *status = remote_ask(pid, MESSAGE_STOP);
	while (json_integer_value(json_object_get(status, "framesInFlight")) > 0 &&
	       clock_now() < deadline) {
		json_decref(status);
		status = remote_ask(pid, MESSAGE_STATUS);
	}
	return status != NULL ? remote_ask(pid, MESSAGE_FLUSH) : NULL;
}

void remote_seal(pid_t pid) {
	json_decref(remote_stop(pid));
	json_decref(remote_ask(pid, MESSAGE_SEAL));
}

bool remote_parse_pid(const char *text, pid_t *pid) {
	char *end;
	long number = strtol(text, &end, 10);
	bool valid = number > 0 && number <= INT_MAX && *end == '\0';
	*pid = valid ? (pid_t)number : 0;
	return valid;
}

json_t *remote_list(void) {
	SCOPED struct pid_list pids = {0};
	json_t *list = json_array();
	proc_list(&pids, remote_listens);
	for (size_t i = 0; i < pids.count; i++) {
		/* Any other failure means that it has ended since. */
		if (json_array_append_new(list, remote_ask(pids.items[i], MESSAGE_STATUS)) != 0 &&
		    errno == EAGAIN) {
			remote_say_failure(pids.items[i], errno);
		}
	}
	if (pids.count == 0) {
		say("none of your processes is running under glprof and using OpenGL");
	}
	return list;
}

/* Returns its place in the list, from 1; or 0. */
static size_t offer(const json_t *list, bool asks) {
	SCOPED struct buffer text = {0};
	char answer[32] = "";
	say("%zu processes are running under glprof%s:", json_array_size(list),
	    asks ? "" : "; name one by its pid");
	for (size_t i = 0; i < json_array_size(list); i++) {
		buffer_clear(&text);
		status_add_text(&text, json_array_get(list, i));
		print_line(stderr, NULL, "  %zu) %s", i + 1, buffer_text(&text));
	}
	if (asks) {
		fputs("Which one? ", stderr);
		(void)!fgets(answer, sizeof(answer), stdin);
	}
	return strtoul(answer, NULL, 10);
}

bool remote_choose(pid_t *pid, bool asks) {
	json_auto_t *list = remote_list();
	size_t choice = json_array_size(list) > 1 ? offer(list, asks) : 1;
	*pid = (pid_t)number_at(json_array_get(list, choice - 1), "pid");
	return *pid != 0;
}

static const char *describe_failure(int cause) {
	switch (cause) {
	case ECONNREFUSED:
		return "it is not running under glprof, is not using OpenGL now, or has "
		       "GLPROF_SYSCALLS=basic";
	case ENETUNREACH:
		return "it has a network namespace of its own, which glprof may not enter";
	case EPERM:
		return "it belongs to another user";
	case EAGAIN:
		return "it does not answer";
	default:
		return strerror(cause);
	}
}

void remote_say_failure(pid_t pid, int cause) {
	say("process %d: %s", pid, describe_failure(cause));
}
