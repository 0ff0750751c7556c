/* The functions behind glprof.h. */

#include "preload/glprof.h"
#include "preload/hook.h"
#include "preload/track/groups.h"
#include "preload/window/session.h"
#include "preload/wrappers.h"

static void zone_begin(const char *name, const char *file, int line) {
	struct hook hook;
	if (hook_enter_api(&hook)) {
		const char *location =
		    file != NULL ? names_format(&hook.context->reporter->names, "%s:%d", file, line) : NULL;
		group_push(&hook.context->tracker, GROUP_ZONE, name, -1, location);
		hook_leave(&hook);
	}
}

static void zone_end(void) {
	struct hook hook;
	if (hook_enter_api(&hook)) {
		group_pop(&hook.context->tracker, GROUP_ZONE);
		hook_leave(&hook);
	}
}

static int switch_capture(bool on, const char *path) {
	struct hook hook;
	if (!hook_enter_anywhere(&hook, 0, NULL, NULL)) {
		return 0;
	}
	struct session *session = session_start();
	bool started = false;
	if (session != NULL) {
		struct captures *captures = &session->reporter.captures;
		const struct capture *before = captures->current;
		if (on) {
			started = captures_start(captures, path != NULL && path[0] != '\0' ? path : NULL);
		} else {
			captures_stop(captures);
		}
		if (captures->current != before && context_recorder(hook.context) != NULL) {
			recorder_switch_capture(hook.context->recorder);
		}
	}
	hook_leave(&hook);
	return started;
}

static int capture_start(const char *path) {
	return switch_capture(true, path);
}

static void capture_stop(void) {
	switch_capture(false, NULL);
}

static int capturing(void) {
	const struct process *process = process_get();
	struct session *session = session_get();
	return session != NULL ? session->reporter.captures.current != NULL
	                       : process != NULL && process->settings.capture == CAPTURE_OPTION_START;
}

static void frame_mark(void) {
	struct hook hook;
	if (hook_enter_api(&hook)) {
		hook_boundary_begin(&hook, BOUNDARY_API);
		hook_boundary_end(&hook, BOUNDARY_API, 0);
		hook_leave(&hook);
	}
}

static void mark(const char *name) {
	struct hook hook;
	if (hook_enter_anywhere(&hook, 0, NULL, NULL)) {
		struct session *session = session_start();
		if (session != NULL) {
			captures_mark(&session->reporter.captures, name);
		}
		hook_leave(&hook);
	}
}

static void name_context(const char *name) {
	struct hook hook;
	if (hook_enter_api(&hook)) {
		hook.context->name =
		    name != NULL ? names_label(&hook.context->reporter->names, name, -1) : NULL;
		hook_leave(&hook);
	}
}

/* A program looks for the name of its own header, so an older library is not found too short. */
extern EXPORT __attribute__((alias("glprof_api_1"))) const struct glprof_api glprof_api_2;

EXPORT const struct glprof_api glprof_api_1 = {
    zone_begin, zone_end, capture_start, capture_stop, capturing, frame_mark, name_context, mark,
};
