#ifndef PRELOAD_HOOK_H
#define PRELOAD_HOOK_H

/* What the generated hooks stand on: one call of a hooked function, from entry to return. */

#include <errno.h>
#include <unwind.h>

#include "preload/experiment/experiment.h"
#include "preload/link/providers.h"
#include "preload/window/thread.h"
#include "util/clock.h"

struct hook {
	const struct hook_row *row;
	gl_function real;
	const void *site;
	struct context *context;
	int saved_errno;
	enum treatment treatment;
	int64_t stall_began, boundary_began;
};

/* Both return false if the call is to be passed on untouched. After hook_enter() there is a
 * context with a recorder; after hook_enter_anywhere() there may be neither. */
bool hook_enter(struct hook *hook, unsigned index, gl_function real, const void *site);
bool hook_enter_anywhere(struct hook *hook, unsigned index, gl_function real, const void *site);

/* Like hook_enter(), for the functions of glprof.h. */
static inline bool hook_enter_api(struct hook *hook) {
	return thread.context != NULL && hook_enter(hook, 0, NULL, NULL);
}

/* The unwinder calls this for a hook that an exception or a cancellation passes through. Unlike a
 * cleanup attribute, it needs nothing from libgcc. It ignores its further arguments. */
_Unwind_Reason_Code hook_personality(int version, _Unwind_Action actions);

/* Around the real function, which sees and sets errno as if it were called directly. */
static inline __attribute__((always_inline)) void hook_pause(const struct hook *hook) {
	__asm__(".cfi_personality 0x1b, hook_personality"); /* 0x1b: a 32-bit offset */
	errno = hook->saved_errno;
}

static inline void hook_resume(struct hook *hook) {
	hook->saved_errno = errno;
}

static inline void hook_leave(const struct hook *hook) {
	thread_leave(hook->saved_errno);
}

static inline struct call hook_call(const struct hook *hook, unsigned list, int64_t vertices,
                                    uint64_t groups, int instances) {
	struct work work = {(uint64_t)max64(vertices, 0), groups & INT64_MAX,
	                    (uint32_t)max64(instances, 0)};
	return (struct call){&hook->row->entry, hook->site, list, work};
}

/* Around a call that makes the GPU work. The second follows recorder_call_end(). */
static inline void hook_work_begin(struct hook *hook, const struct call *call,
                                   enum ability ability) {
	if (!LIKELY(!experiment_concerns(hook->context))) {
		hook->treatment = experiment_call_begin(hook->context, call, ability);
	}
	recorder_call_begin(hook->context->recorder, call);
}

static inline void hook_work_end(const struct hook *hook) {
	if (!LIKELY(!hook->context->in_experiment)) {
		experiment_call_end(hook->context);
	}
}

/* Leaves the treatment at TREAT_SKIP unless the call is to be made again. */
static inline void hook_call_made(struct hook *hook) {
	bool again = hook->treatment == TREAT_TWICE && experiment_before_repeat(hook->context);
	hook->treatment = again ? TREAT_AS_IS : TREAT_SKIP;
}

/* For a draw that differs from the last. Returns whether it may now try the fast path again. */
static inline bool hook_switch(uint64_t signature, unsigned list) {
	struct fast_path *path = thread.fast_path;
	return fast_path_may_switch(path, signature, list) && thread.tracker != NULL &&
	       fast_path_switch(path, signature, list, call_digest(thread.tracker, signature, list));
}

/* After a call that joined as timed. A debug callback may have changed contexts in between. */
static inline void hook_add_ticks(struct fast_path *joined, int64_t began) {
	if (thread.fast_path == joined) {
		fast_path_add_ticks(joined, clock_ticks() - began);
	}
}

/* Before a call that makes `handle` current. */
void hook_context_switching(const struct hook *hook, void *handle);

/* After a call that made `handle` current, or with NULL released the context. */
void hook_context_switched(const struct hook *hook, const struct window_system *system,
                           void *display, void *handle);

void hook_end_event(struct hook *hook);
void hook_stall_begin(struct hook *hook);
void hook_stall_end(struct hook *hook, enum stall_kind kind);
void hook_boundary_begin(struct hook *hook, enum boundary kind);
void hook_boundary_end(struct hook *hook, enum boundary kind, uintptr_t surface);

#endif
