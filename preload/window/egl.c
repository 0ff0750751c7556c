/* EGL's part of system.h. */

#include "preload/base/threads.h"
#include "preload/window/thread.h"
#include "util/scope.h"

struct borrowing {
	struct context *context;
	void (*job)(struct context *);
	unsigned (*make_current)(void *display, void *draw, void *read, void *context);
	unsigned (*release_thread)(void);
	bool done;
};

static void run_borrowed(struct borrowing *borrowing) {
	struct context *context = borrowing->context;
	if (borrowing->make_current(context->id.display, NULL, NULL, context->id.handle)) {
		borrowing->job(context);
		borrowing->make_current(context->id.display, NULL, NULL, NULL);
		borrowing->done = true;
	}
}

static void *run_borrowed_on_helper(void *data) {
	struct borrowing *borrowing = data;
	thread_reset(true);
	run_borrowed(borrowing);
	borrowing->release_thread();
	return NULL;
}

static bool borrow(struct context *context, void (*job)(struct context *)) {
	struct borrowing borrowing = {.context = context, .job = job};
	if (!CONTEXT_FUNCTION(context, borrowing.make_current, "eglMakeCurrent") ||
	    !CONTEXT_FUNCTION(context, borrowing.release_thread, "eglReleaseThread")) {
		return false;
	}
	/* The thread's own context could not always be restored: its surface may be destroyed. */
	pthread_t helper;
	if (thread.context == NULL) {
		run_borrowed(&borrowing);
	} else if (thread_start_quietly(&helper, run_borrowed_on_helper, &borrowing)) {
		NO_CANCELLING();
		pthread_join(helper, NULL);
	}
	return borrowing.done;
}

const struct window_system egl_system = {"eglGetProcAddress", "eglGetCurrentContext",
                                         "eglGetCurrentDisplay", false, borrow};
