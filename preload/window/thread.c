#include "preload/window/thread.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/base/log.h"
#include "preload/base/process.h"
#include "preload/window/registry.h"

#define MAX_INNER_SWAPS 3 /* an overlay or a layered driver makes one or two */

/* Never written: no call gets past its mask. */
static struct fast_path closed_path = FAST_PATH_INITIALIZER;

THREAD_LOCAL struct thread_state thread = {.fast_path = &closed_path};

/* A debug callback can leave a hook unseen, as by setcontext or __builtin_longjmp. A call that is
 * no deeper in the stack than that hook cannot be inside it; and no hook holds several frames. */
static bool has_escaped(enum entry_kind kind, uintptr_t depth) {
	if (kind == ENTRY_OWN || thread.hook_depth == 0) {
		return false;
	}
	if (kind == ENTRY_SWAP && ++thread.inner_swaps > MAX_INNER_SWAPS) {
		unseen_note(CAVEAT_UNHOOKED_CALLS);
		log_problem("the program jumped out of a GL call; a few frames after that were missed");
		return true;
	}
	return depth >= thread.hook_depth;
}

static void abort_call(void) {
	if (context_recorder(thread.context) != NULL && !thread.context->gone) {
		fast_path_enable(&thread.context->fast_path);
		recorder_call_aborted(thread.context->recorder);
	}
}

void thread_note_unwinding(void) {
	if (thread.in_hook && thread.hook_depth != 0) {
		abort_call();
		thread_leave(errno);
	}
}

bool thread_enter(enum entry_kind kind, int *saved_errno) {
	uintptr_t depth = (uintptr_t)__builtin_frame_address(0);
	bool escaped = thread.in_hook && has_escaped(kind, depth);
	if (thread.in_hook && !escaped) {
		/* Something behind us calls back in, and the fast path would count that again. */
		if (kind == ENTRY_WORK && thread.in_work && thread.context != NULL) {
			fast_path_disable(&thread.context->fast_path);
		}
		return false;
	}
	*saved_errno = errno;
	thread.in_hook = true;
	thread.in_work = kind == ENTRY_WORK;
	thread.hook_depth = depth;
	thread.inner_swaps = 0;
	thread.tracker = NULL;
	thread.fast_path = &closed_path;
	if (thread.context != NULL && thread.context->gone) {
		thread_release_context();
	}
	if (escaped) {
		abort_call();
	}
	return true;
}

void thread_leave(int saved_errno) {
	struct context *context = thread.context;
	thread.in_hook = thread.in_work = false;
	thread.tracker = context != NULL && !context->tracker.compiling ? &context->tracker : NULL;
	thread.fast_path = context != NULL ? &context->fast_path : &closed_path;
	errno = saved_errno;
}

void thread_hold_context(struct context *context) {
	thread.context = context;
	context->thread_id = (unsigned)syscall(SYS_gettid);
}

void thread_release_context(void) {
	struct context *context = thread.context;
	thread.context = NULL;
	if (context != NULL) {
		registry_release(context->registry, context);
	}
}

void thread_reset(bool in_hook) {
	thread = (struct thread_state){.fast_path = &closed_path, .in_hook = in_hook};
}
