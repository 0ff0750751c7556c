#include "preload/steps.h"

#include <dlfcn.h>

#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "preload/experiment/snapshot.h"
#include "preload/link/loader.h"
#include "preload/window/session.h"
#include "preload/window/thread.h"
#include "util/clock.h"
#include "util/scope.h"

/* Reading the pixels costs a software renderer about a tenth of its lightest frame. A GPU loses
 * about two frames, since its queue has to run empty. */
#define SOFTWARE_PICTURE_PERIOD 30
#define GPU_PICTURE_PERIOD 240

#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)

static _Atomic int64_t held_ns; /* after the last swap */

void steps_prepare(void) {
	const struct process *process = process_get();
	if (process != NULL && process->replay.step_ns != 0) {
		replay = loader_symbol(RTLD_DEFAULT, NAME_OF(REPLAY_TABLE));
	}
}

static const bool *gl_flag(void) {
	return &thread.in_hook;
}

static bool send_to_command(enum message_kind kind, struct message *reply) {
	return launcher_send(process_get(), kind, NULL, 0, -1, reply);
}

static void mark(const char *name) {
	struct session *session = session_get();
	if (session != NULL) {
		captures_mark(&session->reporter.captures, name);
	}
}

static void say(const char *text) {
	log_message(LOG_WARN, "%s", text);
}

void steps_attach(void) {
	static const struct replay_host host = {gl_flag, send_to_command, mark, say};
	NO_CANCELLING();
	replay->attach(&host);
}

/* The automatic boundaries go by real time, and so cannot be steps. */
static bool is_step(const struct context *context, enum boundary kind) {
	int option = context->reporter->process->settings.recorder.boundary;
	bool was_chosen = kind == BOUNDARY_API ||
	                  (kind == BOUNDARY_FINISH && option == BOUNDARY_OPTION_FINISH) ||
	                  (kind == BOUNDARY_FLUSH && option == BOUNDARY_OPTION_FLUSH);
	return kind == BOUNDARY_SWAP || (was_chosen && context_activity(context)->swaps == 0);
}

/* Runs that part tend to do so at once, so the first frames are looked at more often. */
static bool wants_pixels(const struct context *context, uint64_t step, bool is_last) {
	uint64_t period = context->reporter->process->replay.picture_period;
	if (period == PICTURES_BY_DRIVER) {
		period = recorder_is_in_software(context->recorder) ? SOFTWARE_PICTURE_PERIOD
		                                                    : GPU_PICTURE_PERIOD;
	}
	return period != 0 &&
	       (is_last || step % period == 0 || (step < period && !(step & (step - 1))));
}

void step_begin(struct context *context, enum boundary kind) {
	if (!is_step(context, kind)) {
		return;
	}
	NO_CANCELLING();
	struct step_facts *facts = &context->step;
	*facts = NO_STEP;
	bool is_last = replay->describe_step(facts);
	facts->held_ns = held_ns;
	if (kind == BOUNDARY_SWAP && facts->number != NOT_KNOWN &&
	    recorder_may_call_gl(context->recorder) &&
	    wants_pixels(context, (uint64_t)facts->number, is_last)) {
		recorder_leave_out(context->recorder, snapshot_take(context, facts, is_last));
	}
}

void step_end(struct context *context, enum boundary kind, bool took_picture) {
	if (!is_step(context, kind)) {
		return;
	}
	NO_CANCELLING();
	struct step_result result = replay->step();
	held_ns = result.held_ns;
	if (result.held_ns > 0 || result.has_slept || took_picture) {
		recorder_restart_clock(context->recorder);
	}
	if (result.ends_demo) {
		captures_stop(&context->reporter->captures);
		recorder_drain(context->recorder, true);
		replay->end_demo();
	}
}
