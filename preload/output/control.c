#include "preload/output/control.h"

#include <inttypes.h>
#include <poll.h>

#include "preload/base/log.h"
#include "protocol/control.h"
#include "util/clock.h"
#include "util/text.h"

#define MAX_CLIENTS 8
#define REQUEST_TIMEOUT_US 100000

static void listen_for_clients(struct checked_fd *listener) {
	struct sockaddr_un address;
	socklen_t size = control_address(&address, getpid(), namespace_at("/proc/thread-self/ns/pid"));
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
	    listen(fd, MAX_CLIENTS) == 0) {
		checked_fd_adopt(listener, fd);
		return;
	}
	LOG_ONCE(LOG_DEBUG, "cannot listen for glprof ctl");
	if (fd >= 0) {
		close(fd);
	}
}

static void add_status(struct buffer *out, struct captures *captures) {
	struct capture *capture = captures->current;
	struct report *report = &(capture != NULL ? capture : captures->main)->report;
	buffer_printf(out, "{\"pid\":%d,\"program\":", getpid());
	text_add_json(out, captures->process->name);
	buffer_printf(
	    out, ",\"recording\":%s,\"frames\":%" PRIu64 ",\"recordedFrames\":%" PRIu64 ",\"path\":",
	    captures_expect_frame(captures) ? "true" : "false", (uint64_t)captures->next_frame,
	    report->frames);
	text_add_json(out, report->file.size > 0 ? buffer_text(&report->file.path) : "");
	if (captures->process->stacks != NULL) {
		buffer_add_text(out, ",\"" CONTROL_STACKS_KEY "\":");
		text_add_json(out, captures->process->stacks);
	}
	pace_add_json(out, &captures->pace);
	buffer_printf(out, ",\"framesInFlight\":%u}", (unsigned)captures->main->frames_coming);
}

static void answer(int client, struct captures *captures, void (*before_seal)(void *data),
                   void *data) {
	char request[16] = "";
	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = REQUEST_TIMEOUT_US},
	           sizeof(struct timeval));
	if (!control_peer_is_same_user(client) || recv(client, request, sizeof(request) - 1, 0) <= 0) {
		return;
	}
	if (strcmp(request, "start") == 0 && captures->current == NULL) {
		captures_start(captures, NULL);
	} else if (strcmp(request, "stop") == 0) {
		captures_stop(captures);
		captures->silent_at_stop_ns = captures_silence(captures);
	} else if (strcmp(request, "seal") == 0) {
		before_seal(data);
	}
	for (struct capture *capture = captures_list(captures); capture != NULL;
	     capture = capture->next) {
		if (strcmp(request, "flush") == 0) {
			report_flush(&capture->report, clock_now(), true, false);
		} else if (strcmp(request, "seal") == 0) {
			report_seal(&capture->report, REASON_DURATION,
			            min64(captures_silence(captures), captures->silent_at_stop_ns));
		}
	}
	struct buffer reply = {0};
	add_status(&reply, captures);
	send(client, reply.items, reply.count, MSG_NOSIGNAL | MSG_DONTWAIT);
	array_finish(&reply);
}

void control_serve(struct checked_fd *listener, struct captures *captures,
                   void (*before_seal)(void *data), void *data) {
	if (checked_fd_get(listener) < 0) {
		listen_for_clients(listener);
	}
	/* Asking first keeps accept4, which sandboxes tend to forbid, out of an ordinary run. */
	struct pollfd waiting = {listener->fd, POLLIN, 0};
	for (int i = 0; i < MAX_CLIENTS && listener->open && poll(&waiting, 1, 0) > 0; i++) {
		int client = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
		if (client < 0) {
			return;
		}
		answer(client, captures, before_seal, data);
		close(client);
	}
}
