#include "preload/window/session.h"

#include <fnmatch.h>
#include <sched.h>

#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "preload/cpu/sampling.h"
#include "preload/link/loader.h"
#include "preload/track/sites.h"
#include "preload/window/thread.h"

enum { NOT_STARTED, STARTING, STARTED, REFUSED };

static atomic_int stage;
static _Atomic(struct session *) running;

struct session *session_get(void) {
	return running;
}

static void drop_in_child(void) {
	running = NULL;
	stage = stage == REFUSED ? REFUSED : NOT_STARTED;
	thread_reset(thread.in_hook);
	log_forget_deferred();
}

static void request_clock_check(struct context *context, void *unused) {
	(void)unused;
	if (context->recorder != NULL) {
		recorder_request_clock_check(context->recorder);
	}
}

/* The fast path never reads the clock, so something else has to make a long frame look at it. */
static void tick(void *data) {
	struct registry *registry = data;
	registry_visit(registry, request_clock_check, NULL);
	if (names_take_waiting(&registry->reporter->names)) {
		sites_invalidate();
	}
	sampling_maintain();
}

static void abandon_frames(struct context *context, void *unused) {
	(void)unused;
	if (context->recorder != NULL) {
		recorder_abandon(context->recorder);
	}
}

static void submit_pending(void *registry) {
	registry_visit(registry, abandon_frames, NULL);
}

static struct session *create(void) {
	static bool inherited;
	const struct process *process = process_get();
	if (process == NULL) {
		return NULL;
	}
	if (loader_has_earlier_copy()) {
		log_message(LOG_WARN, "two copies of the library are preloaded; only the first records");
		return NULL;
	}
	if (!inherited) {
		BUFFER_EACH_STRING (warning, &process->warnings) {
			log_message(LOG_WARN, "%s", warning);
		}
	}
	const char *pattern = process->settings.text[SETTING_PROCESS];
	if (fnmatch(pattern, process->name, 0) != 0 && fnmatch(pattern, process->executable, 0) != 0) {
		SCOPED struct buffer reason = {0};
		buffer_printf(&reason, "%s used OpenGL, but its name does not fit the pattern %s",
		              process->name, pattern);
		log_message(LOG_DEBUG, "%s", buffer_text(&reason));
		launcher_tell(process, NOTE_SILENCE, buffer_text(&reason));
		return NULL;
	}
	struct session *session = calloc(1, sizeof(*session));
	if (session == NULL ||
	    !reporter_init(&session->reporter, process, tick, submit_pending, &session->registry)) {
		free(session);
		return NULL;
	}
	session->pid = getpid();
	sampling_prepare(process);
	registry_init(&session->registry, &session->reporter);
	if (!inherited) {
		pthread_atfork(NULL, NULL, drop_in_child);
	}
	inherited = true;
	return session;
}

struct session *session_start(void) {
	int expected = NOT_STARTED;
	if (atomic_compare_exchange_strong(&stage, &expected, STARTING)) {
		running = create();
		stage = running != NULL ? STARTED : REFUSED;
	}
	while (stage == STARTING) {
		sched_yield();
	}
	return stage == STARTED ? running : NULL;
}

static bool is_unused(void *registry) {
	return registry_is_unused(registry);
}

void session_rest_if_unused(void) {
	struct session *session = session_get();
	if (session != NULL && registry_is_unused(&session->registry)) {
		writer_rest(&session->reporter.writer, is_unused);
		log_flush();
	}
}

void session_refuse(void) {
	stage = REFUSED;
}
