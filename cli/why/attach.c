#include <poll.h>
#include <sys/signalfd.h>

#include "cli/base/disk.h"
#include "cli/base/signals.h"
#include "cli/files/folder.h"
#include "cli/process/remote.h"
#include "cli/why/conclusion.h"
#include "cli/why/request.h"
#include "report/format/json/value.h"
#include "util/clock.h"
#include "util/scope.h"

#define LOOK_MS 100
#define SENDER_PATIENCE_NS (2 * NS_PER_S)
#define MOST_MESSAGE_BYTES ((size_t)1 << 30)
#define LANDING_PATIENCE_NS (2 * NS_PER_S)

/* Says why, if it will not be studied. */
static bool ask_for_study(pid_t pid, const char *folder) {
	json_auto_t *status = remote_send(pid, MESSAGE_STUDY, folder);
	const char *studied_in = json_string_value(json_object_get(status, STATUS_STUDY_KEY));
	if (status == NULL) {
		remote_say_failure(pid, errno);
	} else if (studied_in == NULL) {
		say("process %d runs under an older glprof; start it again", pid);
	} else if (strcmp(studied_in, folder) != 0) {
		say("process %d is being studied already", pid);
	}
	return studied_in != NULL && strcmp(studied_in, folder) == 0;
}

static void serve_client(struct study *study, int listener, int64_t now_ns) {
	struct message message;
	SCOPED_FD int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	if (client < 0) {
		return;
	}
	channel_set_timeout(client, SENDER_PATIENCE_NS);
	if (channel_receive(client, &message, MOST_MESSAGE_BYTES) && message.kind == MESSAGE_TRIAL) {
		study_serve(study, &message, client, now_ns);
	}
	array_finish(&message.bytes);
}

/* Until the study is done, the user has had enough, or the program no longer swaps. */
static void serve(struct study *study, int listener, pid_t pid) {
	/* The program waits for each order, so Ctrl-Z cannot be a pause. */
	sigset_t ending = signals_that_end();
	sigaddset(&ending, SIGTSTP);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	SCOPED_FD int signals = signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK);
	struct pollfd events[] = {{listener, POLLIN, 0}, {signals, POLLIN, 0}};
	struct signalfd_siginfo info;
	int64_t began = clock_now();
	while (!study->run_is_over && read(signals, &info, sizeof(info)) < 0) {
		if (poll(events, LENGTH(events), LOOK_MS) > 0) {
			serve_client(study, listener, clock_now() - began);
		} else if (proc_living_thread(pid) == 0 || study_has_stalled(study, clock_now() - began)) {
			say_progress(NULL);
			say("process %d has %s", pid,
			    proc_living_thread(pid) == 0 ? "ended" : "stopped swapping");
			break;
		}
	}
	say_progress(NULL);
}

/* The last frames are read back some frames later. */
static void await_report(const struct study *study) {
	int64_t deadline = clock_now() + LANDING_PATIENCE_NS;
	while (study->report != NULL && report_is_being_written(study->report) &&
	       clock_now() < deadline) {
		clock_sleep(10 * NS_PER_MS);
	}
}

static bool study_process(struct study *study, pid_t pid) {
	SCOPED struct buffer place = {0};
	buffer_printf(&place, "%s" STUDY_FILE, study->request.folder);
	int listener = channel_open_beside(buffer_text(&place), true);
	if (listener < 0) {
		disk_say_failure(study->request.folder, errno);
		return false;
	}
	bool is_granted = ask_for_study(pid, study->request.folder);
	if (is_granted) {
		study_announce(study, "it runs on afterwards");
		serve(study, listener, pid);
	}
	close(listener);
	if (!is_granted) {
		return false;
	}
	/* With nobody to ask, it ends the study between two frames. One that does not swap is told. */
	await_report(study);
	json_decref(remote_ask(pid, MESSAGE_END_STUDY));
	await_report(study);
	bool has_answer = study->stage != STAGE_WARM_UP && study_review(study);
	if (!has_answer) {
		say(study->thread == 0
		        ? "no experiment was made: why needs a program that swaps, and that can reach %s"
		        : "too few frames were stored in %s for an answer",
		    study->request.folder);
	}
	return has_answer;
}

int why_attach(const struct why_request *request, pid_t pid) {
	SCOPED struct buffer folder = {0};
	SCOPED struct study *study = xcalloc(1, sizeof(*study));
	struct range_end warm_up = request->warm_up.skip.from;
	struct output output;
	signals_hold();
	if (!output_plan(&output, request->path, KIND_REPORT, NULL, 0) ||
	    !folder_make_temporary(&folder, request->path)) {
		return EXIT_RUN_FAILED;
	}
	study_init(study, (struct study_request){folder.items,
	                                         warm_up.kind != RANGE_OPEN
	                                             ? warm_up
	                                             : (struct range_end){.kind = RANGE_FRAME},
	                                         request->seconds,
	                                         {request->grouping, .is_attached = true},
	                                         .no_content = request->no_content});
	bool answered = study_process(study, pid) && study_conclude(study, &output, request->json);
	study_finish(study);
	folder_remove(folder.items);
	return answered ? EXIT_OK : EXIT_RUN_FAILED;
}
