#ifndef PRELOAD_HOOK_H
#define PRELOAD_HOOK_H

/* What the generated hooks stand on. Only the outermost hook on a thread does anything: a call
 * that comes back in through another preload, a layered driver or an overlay is passed on. */

#include <errno.h>

#include "preload/link/providers.h"
#include "preload/window/context.h"
#include "util/clock.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec"), visibility("hidden")))

struct thread_state {
	struct counter *counter; /* that of `context`; with none, or inside a hook, one that is shut */
	unsigned hook_index;     /* set by the thunk that was called */
	struct context *active;  /* `context`, but NULL inside a hook and while it only compiles */
	struct context *context; /* current on this thread */
	bool in_hook, in_work;   /* the hot path sets neither: it only counts, and jumps on */
	uintptr_t hook_depth;    /* the stack address of the outermost hook; 0 for a whole thread */
	bool enrolled, over_cap;
	int64_t searched_ns; /* for a context that was made current behind our back */
	uint64_t blocked_signals;
};

extern THREAD_LOCAL struct thread_state thread;

struct hook {
	const struct hook_row *row;
	gl_function real;
	const void *site;
	struct context *context;
	int saved_errno;
	int64_t stall_began, boundary_began;
};

static inline bool hook_is_nested(void) {
	return thread.in_hook;
}

/* Both return false if the call is to be passed on untouched. After hook_enter() there is a
 * context with a recorder; after hook_enter_anywhere() there may be neither. */
bool hook_enter(struct hook *hook, unsigned index, gl_function real, const void *site);
bool hook_enter_anywhere(struct hook *hook, unsigned index, gl_function real, const void *site);

/* Like hook_enter(), for the functions of glprof.h. */
static inline bool hook_enter_api(struct hook *hook) {
	return thread.context != NULL && hook_enter(hook, 0, NULL, NULL);
}

/* Around the real function, which sees and sets errno as if it were called directly. */
static inline void hook_pause(const struct hook *hook) {
	errno = hook->saved_errno;
}

static inline void hook_resume(struct hook *hook) {
	hook->saved_errno = errno;
}

void hook_leave(const struct hook *hook);

/* Makes `thread` that of a new thread. */
void hook_reset_thread(void);

static inline struct call hook_call(const struct hook *hook, unsigned list, int64_t vertices,
                                    uint64_t groups, int instances) {
	struct work work = {(uint64_t)max64(vertices, 0), groups & INT64_MAX,
	                    (uint32_t)max64(instances, 0)};
	return (struct call){&hook->row->entry, hook->site, list, work};
}

/* After a call that joined as timed. A debug callback may have changed contexts in between. */
static inline void hook_add_ticks(const struct counter *joined, int64_t began) {
	if (thread.counter == joined) {
		thread.counter->inside_ticks += clock_ticks() - began;
	}
}

void hook_end_event(struct hook *hook);
void hook_stall_begin(struct hook *hook);
void hook_stall_end(struct hook *hook, enum stall_kind kind);
void hook_boundary_begin(struct hook *hook, enum boundary kind);
void hook_boundary_end(struct hook *hook, enum boundary kind);

#endif
