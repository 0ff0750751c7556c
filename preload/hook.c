#include "preload/hook.h"

#include "preload/session.h"
#include "preload/track/targets.h"
#include "preload/window/current.h"
#include "util/clock.h"

/* Never written: no call gets past its gate. */
static struct counter shut_counter = COUNTER_INITIALIZER;

THREAD_LOCAL struct thread_state thread = {.counter = &shut_counter};

_Static_assert(offsetof(struct thread_state, counter) == THREAD_COUNTER &&
                   offsetof(struct thread_state, hook_index) == THREAD_HOOK_INDEX &&
                   offsetof(struct counter, first) == COUNTER_FIRST &&
                   offsetof(struct counter, gate) == COUNTER_GATE &&
                   offsetof(struct counter, left) == COUNTER_LEFT &&
                   sizeof(struct hook_slot) == SLOT_SIZE &&
                   offsetof(struct hook_slot, real) == SLOT_REAL &&
                   offsetof(struct hook_slot, signature) == SLOT_SIGNATURE &&
                   SIGNATURE_SITE_SHIFT == THUNK_SITE_SHIFT,
               "thunks.h is out of date");
_Static_assert(HOOK_COUNT <= SIGNATURE_ID, "too many hooks for a signature");

bool hook_enter_anywhere(struct hook *hook, unsigned index, gl_function real, const void *site) {
	bool work = real != NULL && hook_table[index / HOOK_SLOTS].role == HOOK_ROLE_WORK;
	/* A debug callback can leave a hook by an exception or a longjmp. A call that is no deeper in
	 * the stack than that hook was cannot be inside it. */
	uintptr_t depth = (uintptr_t)__builtin_frame_address(0);
	bool escaped =
	    hook_is_nested() && real != NULL && thread.hook_depth != 0 && depth >= thread.hook_depth;
	if (hook_is_nested() && !escaped) {
		/* Something behind us calls back in, and the hot path would count that again. */
		if (work && thread.in_work && thread.context != NULL) {
			thread.context->counter.barred = true;
		}
		return false;
	}
	thread.in_hook = true;
	thread.in_work = work;
	thread.hook_depth = depth;
	thread.active = NULL;
	thread.counter = &shut_counter;
	*hook = (struct hook){
	    .row = &hook_table[index / HOOK_SLOTS], .real = real, .site = site, .saved_errno = errno};
	if (thread.context != NULL && thread.context->gone) {
		current_release();
	}
	hook->context = thread.context;
	if (escaped && hook->context != NULL && hook->context->recorder != NULL) {
		recorder_call_aborted(hook->context->recorder);
	}
	return true;
}

void hook_leave(const struct hook *hook) {
	struct context *context = thread.context;
	thread.in_hook = thread.in_work = false;
	thread.active = context != NULL && !context->compiling ? context : NULL;
	thread.counter = context != NULL ? &context->counter : &shut_counter;
	errno = hook->saved_errno;
}

void hook_reset_thread(void) {
	thread = (struct thread_state){.counter = &shut_counter};
}

/* Returns the recorder of the current context, and sets one up where there is none yet. */
static struct recorder *need_recorder(struct hook *hook) {
	if (hook->context == NULL) {
		hook->context = current_search(hook->row->role != HOOK_ROLE_STATE);
	}
	if (hook->context != NULL && hook->context->recorder == NULL) {
		context_start_recording(hook->context);
	}
	return hook->context != NULL ? hook->context->recorder : NULL;
}

bool hook_enter(struct hook *hook, unsigned index, gl_function real, const void *site) {
	if (!hook_enter_anywhere(hook, index, real, site)) {
		return false;
	}
	if (need_recorder(hook) == NULL) {
		hook_leave(hook);
		return false;
	}
	return true;
}

static struct recorder *recorder_of(const struct hook *hook) {
	return hook->context != NULL ? hook->context->recorder : NULL;
}

void hook_end_event(struct hook *hook) {
	if (recorder_of(hook) != NULL) {
		recorder_break(recorder_of(hook));
	}
}

void hook_stall_begin(struct hook *hook) {
	if (recorder_of(hook) != NULL && recorder_wants_stalls(recorder_of(hook))) {
		recorder_break_if_full(recorder_of(hook));
		hook->stall_began = clock_now();
	}
}

void hook_stall_end(struct hook *hook, enum stall_kind kind) {
	if (hook->stall_began != 0) {
		recorder_stall(recorder_of(hook), hook->row->entry.name, kind, hook->stall_began);
	}
}

void hook_boundary_begin(struct hook *hook, enum boundary kind) {
	if (need_recorder(hook) != NULL) {
		hook->boundary_began = recorder_boundary_begin(recorder_of(hook), kind);
	} else if (thread.over_cap && kind == BOUNDARY_SWAP) {
		captures_lose_frame(&session_get()->captures);
	}
}

void hook_boundary_end(struct hook *hook, enum boundary kind) {
	if (recorder_of(hook) == NULL) {
		return;
	}
	recorder_boundary_end(recorder_of(hook), kind, hook->boundary_began);
	if (kind == BOUNDARY_SWAP) {
		window_presented(hook->context);
	}
	log_flush();
}
