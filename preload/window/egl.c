#include "preload/hook.h"
#include "preload/output/threads.h"

struct loan {
	struct context *context;
	void (*job)(struct context *);
	unsigned (*make_current)(void *display, void *draw, void *read, void *context);
	unsigned (*release_thread)(void);
	bool done;
};

static void run_loan(struct loan *loan) {
	struct context *context = loan->context;
	if (loan->make_current(context->display, NULL, NULL, context->handle)) {
		loan->job(context);
		loan->make_current(context->display, NULL, NULL, NULL);
		loan->done = true;
	}
}

static void *run_loan_on_helper(void *data) {
	struct loan *loan = data;
	thread.in_hook = true;
	run_loan(loan);
	loan->release_thread();
	return NULL;
}

static bool borrow(struct context *context, void (*job)(struct context *)) {
	struct loan loan = {.context = context, .job = job};
	if (!CONTEXT_FUNCTION(context, loan.make_current, "eglMakeCurrent") ||
	    !CONTEXT_FUNCTION(context, loan.release_thread, "eglReleaseThread")) {
		return false;
	}
	/* The thread's own context could not always be restored: its surface may be destroyed. */
	pthread_t helper;
	if (thread.context == NULL) {
		run_loan(&loan);
	} else if (thread_start_quietly(&helper, run_loan_on_helper, &loan)) {
		pthread_join(helper, NULL);
	}
	return loan.done;
}

const struct window_system egl_system = {"eglGetProcAddress", "eglGetCurrentContext",
                                         "eglGetCurrentDisplay", borrow};
