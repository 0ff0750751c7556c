#include <inttypes.h>
#include <poll.h>

#include "preload/base/log.h"
#include "preload/output/captures.h"
#include "protocol/channel.h"
#include "util/clock.h"
#include "util/text.h"

#define MAX_CLIENTS 8
#define REQUEST_TIMEOUT_NS (100 * NS_PER_MS)

static void listen_for_clients(struct checked_fd *listener) {
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, getpid(), namespace_at(OWN_PID_SPACE));
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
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
		buffer_add_text(out, ",\"" STATUS_STACKS_KEY "\":");
		text_add_json(out, captures->process->stacks);
	}
	if (captures->is_study_wanted) {
		buffer_add_text(out, ",\"" STATUS_STUDY_KEY "\":");
		text_add_json(out, captures->study_folder);
	}
	pace_add_json(out, &captures->pace);
	buffer_printf(out, ",\"framesInFlight\":%u}", (unsigned)captures->main->frames_coming);
}

static void obey(struct message *request, struct captures *captures,
                 void (*before_seal)(void *data), void *data) {
	if (request->kind == MESSAGE_START && captures->current == NULL) {
		captures_start(captures, NULL);
	} else if (request->kind == MESSAGE_STOP) {
		captures_stop(captures);
		captures->silent_at_stop = captures_silence(captures);
	} else if (request->kind == MESSAGE_MARK) {
		captures_mark(captures, buffer_text(&request->bytes));
	} else if (request->kind == MESSAGE_STUDY) {
		captures_want_study(captures, buffer_text(&request->bytes));
	} else if (request->kind == MESSAGE_END_STUDY && !captures->process->experiments) {
		captures_end_study(captures);
	} else if (request->kind == MESSAGE_HIDDEN) {
		captures->activity.hidden_ns = clock_now();
		captures->activity.shown_ns = 0;
	} else if (request->kind == MESSAGE_SHOWN && captures->activity.shown_ns == 0) {
		captures->activity.shown_ns = clock_now();
	} else if (request->kind == MESSAGE_SEAL) {
		before_seal(data);
	}
	struct silent_time silent = captures_silence(captures);
	for (struct capture *capture = captures_list(captures); capture != NULL;
	     capture = capture->next) {
		if (request->kind == MESSAGE_FLUSH) {
			report_flush(&capture->report, clock_now(), true, false);
		} else if (request->kind == MESSAGE_SEAL) {
			report_seal(&capture->report, REASON_DURATION,
			            silent.ns < captures->silent_at_stop.ns ? silent
			                                                    : captures->silent_at_stop);
		}
	}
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
		struct message request;
		SCOPED struct buffer reply = {0};
		channel_set_timeout(client, REQUEST_TIMEOUT_NS);
		if (channel_receive(client, &request, PATH_MAX)) {
			obey(&request, captures, before_seal, data);
			add_status(&reply, captures);
			channel_send(client, MESSAGE_REPLY, reply.items, reply.count, -1);
		}
		array_finish(&request.bytes);
		close(client);
	}
}
