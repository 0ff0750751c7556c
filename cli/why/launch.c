#include <fcntl.h>

#include "cli/base/signals.h"
#include "cli/cpu/profiler.h"
#include "cli/files/folder.h"
#include "cli/replay/replay.h"
#include "cli/why/conclusion.h"
#include "cli/why/request.h"
#include "report/render/why.h"
#include "util/clock.h"

#define WARM_UP_NS (2 * NS_PER_S)
#define LOOK_NS (100 * NS_PER_MS)

struct session {
	const struct why_request *request;
	char **command;
	struct buffer folder;
	struct replay_plan plan;
	struct study study;

	/* Of one run. */
	struct replay replay;
	struct supervisor supervisor;
	struct supervisor_hooks sampling; /* the profiler's */
	bool stalled;                     /* it stopped swapping */
};

/* Only the first run of a demo is recorded. */
static void set_environment(struct session *session) {
	static const struct {
		enum setting_id id;
		const char *value;
	} fixed[] = {{SETTING_DETAIL, "auto"},
	             {SETTING_FRAMES, "all"},
	             {SETTING_KEEP, "all"},
	             {SETTING_LOG, "warn"},
	             {SETTING_SYSCALLS, "all"}};
	struct buffer *environment = &session->supervisor.environment;
	bool records = session->study.runs == 0;
	for (size_t i = 0; i < LENGTH(fixed); i++) {
		environment_set_setting(environment, fixed[i].id, fixed[i].value);
	}
	SCOPED struct buffer output = {0};
	buffer_printf(&output, "%s%%p/", session->folder.items);
	environment_set_setting(environment, SETTING_OUTPUT, buffer_text(&output));
	environment_set_setting(environment, SETTING_CAPTURE, records ? "start" : "manual");
	environment_set_setting(environment, SETTING_SHADERS,
	                        session->request->no_content || !records ? "" : session->folder.items);
	environment_set(environment, WHY_VARIABLE, "1");
	environment_lift_vsync(environment);
}

static void begin_study(struct session *session) {
	const struct why_request *request = session->request;
	const struct demo_line *play = replay_plan_play_mark(&session->plan);
	struct range_end asked = request->warm_up.skip.from;
	bool has_demo = request->replay.demo != NULL;
	struct range_end warm_up =
	    asked.kind != RANGE_OPEN ? asked
	    : has_demo ? (struct range_end){RANGE_FRAME, .value = play != NULL ? play->frame : 0}
	               : (struct range_end){RANGE_TIME, .value = WARM_UP_NS};
	study_init(&session->study,
	           (struct study_request){session->folder.items,
	                                  warm_up,
	                                  request->seconds,
	                                  {request->grouping, .repeats = has_demo},
	                                  play == NULL && replay_plan_has_end(&session->plan),
	                                  request->no_content,
	                                  asked.kind == RANGE_OPEN && !has_demo});
	study_announce(&session->study, "it is ended afterwards");
}

static bool take_trial(void *data, struct message *message, int client) {
	struct session *session = data;
	if (message->kind != MESSAGE_TRIAL) {
		return session->sampling.take != NULL &&
		       session->sampling.take(session->sampling.data, message, client);
	}
	study_serve(&session->study, message, client, session->supervisor.used_ns);
	session->supervisor.is_done |= session->study.run_is_over;
	return true;
}

static int64_t tick(void *data) {
	struct session *session = data;
	struct supervisor *supervisor = &session->supervisor;
	/* A launcher has taken the signal, and left its game. */
	supervisor->is_done |= supervisor->outcome.interrupted != 0 && supervisor->child == 0;
	if (!supervisor->is_done && study_has_stalled(&session->study, supervisor->used_ns)) {
		supervisor->is_done = session->stalled = true;
	}
	return session->study.wants_stacks && session->sampling.tick != NULL
	           ? session->sampling.tick(session->sampling.data)
	           : clock_now() + LOOK_NS;
}

/* With --json, what the program prints must not mix with the answer. */
static void follow_program(struct session *session) {
	struct supervisor *supervisor = &session->supervisor;
	int out = session->request->json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : -1;
	if (out >= 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
	}
	struct profiler *profiler = session->study.runs == 0 ? profiler_start(supervisor) : NULL;
	session->sampling = supervisor->hooks;
	supervisor->hooks = (struct supervisor_hooks){tick, take_trial, session};
	supervisor->waits_for_all = true;
	supervisor_start(supervisor, session->command);
	supervisor_follow(supervisor);
	say_progress(NULL);
	if (profiler != NULL) {
		profiler_finish(profiler, supervisor);
	}
	if (out >= 0) {
		dup2(out, STDOUT_FILENO);
		close(out);
	}
}

/* Returns whether it ran as it was asked to. end_run() follows either way. */
static bool run_program(struct session *session) {
	bool is_ready = supervisor_init(&session->supervisor, buffer_text(&session->folder));
	set_environment(session);
	if (!is_ready || !replay_init(&session->replay, &session->plan, &session->supervisor)) {
		return false;
	}
	follow_program(session);
	return session->supervisor.outcome.started &&
	       (session->study.runs > 0 || replay_check(&session->replay, &session->supervisor));
}

static void end_run(struct session *session) {
	replay_finish(&session->replay);
	supervisor_finish(&session->supervisor);
	session->replay = (struct replay){0};
}

static bool runs_again(struct session *session) {
	struct outcome outcome = session->supervisor.outcome;
	return session->study.request.question.repeats && outcome.signal == 0 &&
	       outcome.interrupted == 0 && !session->stalled && study_prepare_run(&session->study);
}

static const char *describe_failure(const struct study *study) {
	return study->thread == 0 ? "no experiment was made: why needs a program that swaps"
	       : study->request.question.repeats
	           ? "the demo ended before there was an answer; give it a later end, or none"
	       : study->stage == STAGE_WARM_UP
	           ? "the program ended in its warm-up; give it a scene that lasts, or a shorter --skip"
	           : "too few frames were stored for an answer";
}

static bool conclude(struct session *session, struct output *output) {
	const struct buffer *notes = &session->supervisor.inbox.notes;
	struct outcome result = session->supervisor.outcome;
	struct study *study = &session->study;
	bool has_begun = study->stage != STAGE_WARM_UP;
	if (has_begun && (session->stalled || result.signal != 0)) {
		say("the program %s in a trial of the kind \"%s\", which may be the cause",
		    session->stalled ? "stopped swapping" : "was ended by a signal",
		    arm_names[study->order.arm]);
	}
	if (has_begun && study_review(study)) {
		bool written = study_conclude(study, output, session->request->json);
		return !outcome_say_failures(notes) && written;
	}
	if (!outcome_say_failures(notes)) {
		outcome_print(notes, session->command[0], result, false, true);
		say("%s", describe_failure(study));
	}
	return false;
}

int why_run(const struct why_request *request, char **command) {
	SCOPED struct session *session = xcalloc(1, sizeof(*session));
	struct output output;
	bool answered = false;
	session->request = request;
	session->command = command;
	signals_hold();
	if (replay_plan_init(&session->plan, &request->replay) &&
	    output_plan(&output, request->path, KIND_REPORT, NULL, 0) &&
	    folder_make_temporary(&session->folder, request->path)) {
		begin_study(session);
		bool ran;
		while ((ran = run_program(session)) && runs_again(session)) {
			end_run(session);
		}
		answered = ran && conclude(session, &output);
		end_run(session);
		folder_remove(session->folder.items);
	}
	study_finish(&session->study);
	replay_plan_finish(&session->plan);
	array_finish(&session->folder);
	int status = session->supervisor.outcome.status;
	return status != 0 || answered ? status : EXIT_RUN_FAILED;
}
