#include "preload/session.h"

#include <fnmatch.h>
#include <sched.h>

#include "preload/hook.h"
#include "preload/window/exit.h"

enum { NOT_STARTED, STARTING, STARTED, REFUSED };

static atomic_int stage;
static _Atomic(struct session *) running;

struct session *session_get(void) {
	return running;
}

static void drop_in_child(void) {
	running = NULL;
	stage = stage == REFUSED ? REFUSED : NOT_STARTED;
	bool in_hook = thread.in_hook;
	hook_reset_thread();
	thread.in_hook = in_hook;
	log_forget_deferred();
}

static struct session *create(void) {
	static bool inherited;
	const struct process *process = process_get();
	if (process == NULL) {
		return NULL;
	}
	if (!inherited) {
		BUFFER_EACH_STRING (warning, &process->warnings) {
			log_message(LOG_WARN, "%s", warning);
		}
	}
	const char *pattern = process->settings.text[SETTING_PROCESS];
	if (fnmatch(pattern, process->name, 0) != 0) {
		struct buffer reason = {0};
		buffer_printf(&reason, "%s used OpenGL, but its name does not fit the pattern %s",
		              process->name, pattern);
		log_message(LOG_DEBUG, "%s", buffer_text(&reason));
		process_tell_launcher(process, MANIFEST_REASON, buffer_text(&reason));
		array_finish(&reason);
		return NULL;
	}
	struct session *session = calloc(1, sizeof(*session));
	if (session == NULL || !captures_init(&session->captures, process)) {
		free(session);
		return NULL;
	}
	session->process = process;
	registry_init(&session->registry);
	names_init(&session->names);
	writer_init(&session->writer, session);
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

/* Runs after every atexit handler, so the driver may be gone. */
__attribute__((destructor)) static void end_session(void) {
	struct session *session = running;
	stage = REFUSED;
	if (session == NULL) {
		return;
	}
	int saved_errno = errno;
	exit_deliver_without_gl();
	writer_end(&session->writer);
	log_flush();
	errno = saved_errno;
}
