#include "cli/why/session.h"

#include <fcntl.h>

#include "cli/base/command.h"
#include "cli/base/signals.h"
#include "cli/cpu/profiler.h"
#include "cli/files/content.h"
#include "cli/files/folder.h"
#include "cli/replay/replay.h"
#include "cli/why/study.h"
#include "report/format/json/value.h"
#include "report/render/table.h"
#include "report/render/why.h"
#include "util/clock.h"

#define WARM_UP_NS (2 * NS_PER_S)
#define LOOK_NS (100 * NS_PER_MS)
#define BYSTANDER_FRAMES 30
#define TAKEOVER_NS (2 * NS_PER_S)
#define TAKEOVER_FRAMES 20
#define LOADING_NS (120 * NS_PER_S)
#define STALL_NS (5 * NS_PER_S)
#define STALL_FRAMES 50

struct session {
	const struct why_request *request;
	struct buffer folder;
	struct output output;
	struct replay_plan plan;
	struct replay replay;
	struct supervisor supervisor;
	struct supervisor_hooks sampling; /* the profiler's */
	struct study study;
	int64_t heard_ns; /* from the studied thread, in the program's own time */
	bool stalled;     /* it stopped swapping */
};

static void set_environment(struct session *session) {
	static const struct {
		enum setting_id id;
		const char *value;
	} fixed[] = {{SETTING_FRAGMENTS, "on"}, {SETTING_BUDGET, "25"},     {SETTING_DETAIL, "auto"},
	             {SETTING_FRAMES, "all"},   {SETTING_CAPTURE, "start"}, {SETTING_KEEP, "all"},
	             {SETTING_LOG, "warn"},     {SETTING_SYSCALLS, "all"}};
	struct buffer *environment = &session->supervisor.environment;
	for (size_t i = 0; i < LENGTH(fixed); i++) {
		environment_set_setting(environment, fixed[i].id, fixed[i].value);
	}
	SCOPED struct buffer output = {0};
	buffer_printf(&output, "%s%%p/", session->folder.items);
	environment_set_setting(environment, SETTING_OUTPUT, buffer_text(&output));
	environment_set_setting(environment, SETTING_SHADERS,
	                        session->request->no_content ? "" : session->folder.items);
	environment_set(environment, WHY_VARIABLE, "1");
	environment_lift_vsync(environment);
}

static struct range_end warm_up_of(const struct session *session) {
	const struct demo_line *play = replay_plan_play_mark(&session->plan);
	struct range_end asked = session->request->warm_up.skip.from;
	return asked.kind != RANGE_OPEN ? asked
	       : play != NULL           ? (struct range_end){RANGE_FRAME, play->frame}
	                                : (struct range_end){RANGE_TIME, WARM_UP_NS};
}

static void begin_study(struct session *session) {
	const struct why_request *request = session->request;
	study_finish(&session->study);
	session->study = (struct study){session->folder.items, warm_up_of(session), request->seconds,
	                                .picture_set.closed = request->no_content};
}

static bool is_silent_for(const struct session *session, int64_t ns, int frames) {
	return session->supervisor.used_ns - session->heard_ns >
	       ns + (int64_t)(frames * session->study.frame_ms * 1e6);
}

/* One thread is studied. A launcher's splash screen gives way to the game that it starts. */
static bool take_trial(void *data, struct message *message, int client) {
	struct session *session = data;
	struct study *study = &session->study;
	struct trial_result result;
	struct trial_order order = {.arm = ARM_WATCH, .frames = BYSTANDER_FRAMES};
	if (message->kind != MESSAGE_TRIAL || message->bytes.count < sizeof(result)) {
		return session->sampling.take(session->sampling.data, message, client);
	}
	memcpy(&result, message->bytes.items, sizeof(result));
	if (study->thread != result.thread &&
	    (study->thread == 0 || is_silent_for(session, TAKEOVER_NS, TAKEOVER_FRAMES))) {
		begin_study(session);
		study->thread = result.thread;
	}
	if (!study->done && study->thread == result.thread) {
		order = study_advance(study, &result, (uint8_t *)message->bytes.items + sizeof(result),
		                      message->bytes.count - sizeof(result));
		session->heard_ns = session->supervisor.used_ns;
		session->supervisor.is_done |= study->done;
	}
	channel_send(client, MESSAGE_REPLY, &order, sizeof(order), -1);
	return true;
}

static int64_t tick(void *data) {
	struct session *session = data;
	const struct study *study = &session->study;
	int64_t loading_ns =
	    LOADING_NS + (study->warm_up.kind == RANGE_TIME ? (int64_t)study->warm_up.value : 0);
	/* A launcher has taken the signal, and left its game. */
	session->supervisor.is_done |=
	    session->supervisor.outcome.interrupted != 0 && session->supervisor.child == 0;
	if (!session->supervisor.is_done &&
	    is_silent_for(session, study->trials_began_ns == 0 ? loading_ns : STALL_NS, STALL_FRAMES)) {
		session->supervisor.is_done = session->stalled = true;
	}
	return clock_now() < study->stacks_end_ns ? session->sampling.tick(session->sampling.data)
	                                          : clock_now() + LOOK_NS;
}

/* With --json, what the program prints must not mix with the answer. */
static void run_program(struct session *session) {
	struct supervisor *supervisor = &session->supervisor;
	int out = session->request->json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : -1;
	if (out >= 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
	}
	say("this alters the program's frames, so its picture will flicker; it is ended afterwards");
	begin_study(session);
	struct profiler *profiler = profiler_start(supervisor);
	session->sampling = supervisor->hooks;
	supervisor->hooks = (struct supervisor_hooks){tick, take_trial, session};
	supervisor->waits_for_all = true;
	supervisor_start(supervisor, session->request->command);
	supervisor_follow(supervisor);
	say_progress(NULL);
	profiler_finish(profiler, supervisor);
	if (out >= 0) {
		dup2(out, STDOUT_FILENO);
		close(out);
	}
}

static bool conclude(struct session *session) {
	const struct why_request *request = session->request;
	const struct buffer *notes = &session->supervisor.inbox.notes;
	struct outcome result = session->supervisor.outcome;
	struct study *study = &session->study;
	if (study->trials_began_ns != 0 && (session->stalled || result.signal != 0)) {
		say("the program %s in a trial of the kind \"%s\", which may be the cause",
		    session->stalled ? "stopped swapping" : "was ended by a signal",
		    arm_names[study->order.arm]);
	}
	if (study->trials_began_ns == 0 || !study_review(study)) {
		if (outcome_say_failures(notes)) {
			return false;
		}
		outcome_print(notes, request->command[0], result, false, true);
		say("%s", session->replay.script != NULL && session->replay.script->outcome == DEMO_ENDED
		              ? "the demo ended before there was an answer; give it a later end, or none"
		          : study->trials_began_ns != 0 ? "too few frames were stored for an answer"
		          : study->began_ns != 0
		              ? "the program ended in its warm-up; give it a scene that "
		                "lasts, or a shorter --skip"
		              : "no experiment was made: why needs a program that swaps");
		return false;
	}
	bool written = record_write(study, &session->output);
	const char *path = session->output.name;
	if (request->json) {
		json_t *json = why_to_json(&study->answer, false);
		json_object_set_new(json, "report", json_text(written ? path : NULL));
		json_print(stdout, json);
	} else {
		putchar('\n');
		why_print(stdout, &study->answer);
	}
	if (written && !request->json) {
		print_line(stdout, NULL, "To see the %s: glprof html -o why.html %s",
		           study->picture_set.closed ? "page" : "pictures", path);
	}
	if (written && !study->picture_set.closed) {
		content_say("report", CONTENT_OPTION);
	}
	return !outcome_say_failures(notes) && written;
}

int why_run(const struct why_request *request) {
	struct session session = {.request = request};
	bool answered = false;
	signals_hold();
	if (replay_plan_init(&session.plan, &request->replay) &&
	    output_plan(&session.output, request->path, KIND_REPORT, NULL, 0) &&
	    folder_make_temporary(&session.folder, request->path)) {
		bool is_ready = supervisor_init(&session.supervisor, buffer_text(&session.folder));
		set_environment(&session);
		if (is_ready && replay_init(&session.replay, &session.plan, &session.supervisor)) {
			run_program(&session);
			answered = session.supervisor.outcome.started &&
			           replay_check(&session.replay, &session.supervisor) && conclude(&session);
		}
		replay_finish(&session.replay);
		supervisor_finish(&session.supervisor);
		folder_remove(session.folder.items);
	}
	study_finish(&session.study);
	replay_plan_finish(&session.plan);
	array_finish(&session.folder);
	return session.supervisor.outcome.status != 0 || answered ? session.supervisor.outcome.status
	                                                          : EXIT_RUN_FAILED;
}
