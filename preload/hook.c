#include "preload/hook.h"

#include "preload/base/log.h"
#include "preload/base/process.h"
#include "preload/base/usage.h"
#include "preload/exit.h"
#include "preload/experiment/experiment_gl.h"
#include "preload/link/rebind.h"
#include "preload/steps.h"
#include "preload/track/targets.h"
#include "preload/window/current.h"
#include "preload/window/session.h"

_Static_assert(offsetof(struct thread_state, fast_path) == THREAD_FAST_PATH &&
                   offsetof(struct thread_state, hook_index) == THREAD_HOOK_INDEX &&
                   offsetof(struct fast_path, expected) == FAST_PATH_EXPECTED &&
                   offsetof(struct fast_path, mask) == FAST_PATH_MASK &&
                   offsetof(struct fast_path, left) == FAST_PATH_LEFT &&
                   offsetof(struct fast_path, vertices) == FAST_PATH_VERTICES &&
                   sizeof(struct hook_slot) == SLOT_SIZE &&
                   offsetof(struct hook_slot, real) == SLOT_REAL &&
                   offsetof(struct hook_slot, signature) == SLOT_SIGNATURE &&
                   SIGNATURE_SITE_SHIFT == THUNK_SITE_SHIFT,
               "thunks.h is out of date");
_Static_assert(HOOK_COUNT <= SIGNATURE_ID, "too many hooks for a signature");

bool hook_enter_anywhere(struct hook *hook, unsigned index, gl_function real, const void *site) {
	const struct hook_row *row = &hook_table[index / HOOK_SLOTS];
	enum entry_kind kind = row->role == HOOK_ROLE_WORK ? ENTRY_WORK
	                       : row->swaps                ? ENTRY_SWAP
	                                                   : ENTRY_CALL;
	*hook = (struct hook){.row = row, .real = real, .site = site};
	if (!thread_enter(real != NULL ? kind : ENTRY_OWN, &hook->saved_errno)) {
		return false;
	}
	hook->context = thread.context;
	const void *plugin = providers_take_new_caller();
	if (plugin != NULL) {
		rebind_running_module(plugin);
	}
	return true;
}

_Unwind_Reason_Code hook_personality(int version, _Unwind_Action actions) {
	(void)version;
	if (actions & _UA_CLEANUP_PHASE) {
		thread_note_unwinding();
	}
	return _URC_CONTINUE_UNWIND;
}

static void start_recording(struct context *context) {
	context_start_recording(context);
	if (replay != NULL) {
		steps_attach();
	}
	exit_watch_process();
}

static bool is_in_experiment(const struct hook *hook) {
	return context_recorder(hook->context) != NULL && hook->context->in_experiment;
}

void hook_context_switching(const struct hook *hook, void *handle) {
	if (is_in_experiment(hook)) {
		experiment_before_switch(hook->context);
	}
	current_switching(handle);
}

void hook_context_switched(const struct hook *hook, const struct window_system *system,
                           void *display, void *handle) {
	current_switched((struct context_handle){system, display, handle}, hook->real);
	struct context *context = thread.context;
	if (context == NULL) {
		return;
	}
	exit_watch_thread();
	/* Looking functions up resets EGL's error, and right now there is none to lose. */
	if (system == &egl_system && context->id.system == system && context->recorder == NULL) {
		start_recording(context);
	}
}

/* Returns the recorder of the current context, and sets one up where there is none yet. */
static struct recorder *need_recorder(struct hook *hook) {
	if (hook->context == NULL &&
	    (hook->context = current_search(hook->row->role != HOOK_ROLE_STATE)) != NULL) {
		exit_watch_thread();
	}
	if (hook->context != NULL && hook->context->recorder == NULL) {
		start_recording(hook->context);
	}
	return context_recorder(hook->context);
}

bool hook_enter(struct hook *hook, unsigned index, gl_function real, const void *site) {
	if (!hook_enter_anywhere(hook, index, real, site)) {
		return false;
	}
	if (need_recorder(hook) == NULL) {
		if (hook->row->role == HOOK_ROLE_WORK && !thread.over_cap) {
			unseen_note(CAVEAT_UNKNOWN_CONTEXT);
		}
		hook_leave(hook);
		return false;
	}
	return true;
}

static struct recorder *recorder_of(const struct hook *hook) {
	return context_recorder(hook->context);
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
	} else if (is_in_experiment(hook)) {
		hook->stall_began = clock_now();
	}
}

void hook_stall_end(struct hook *hook, enum stall_kind kind) {
	if (hook->stall_began != 0) {
		recorder_stall(recorder_of(hook), hook->row->entry.name, kind, hook->stall_began);
	}
	if (is_in_experiment(hook) && hook->stall_began != 0) {
		experiment_note_stall(hook->context, kind, clock_now() - hook->stall_began);
	}
}

void hook_boundary_begin(struct hook *hook, enum boundary kind) {
	if (need_recorder(hook) != NULL) {
		hook->boundary_began = recorder_boundary_begin(recorder_of(hook), kind);
		context_activity(hook->context)->in_swap = kind == BOUNDARY_SWAP;
		if (is_in_experiment(hook)) {
			experiment_before_boundary(hook->context, kind);
		}
		if (replay != NULL) {
			step_begin(hook->context, kind);
		}
	} else if (thread.over_cap && kind == BOUNDARY_SWAP) {
		captures_lose_frame(&session_get()->reporter.captures);
	}
}

/* So that none of it runs on in the other side's turn. */
static void finish_work(struct context *context) {
	struct experiment_gl *gl = experiment_gl_of(context);
	if (gl != NULL && gl->Finish != NULL && recorder_may_call_gl(context->recorder)) {
		gl->Finish();
	}
}

void hook_boundary_end(struct hook *hook, enum boundary kind, uintptr_t surface) {
	if (recorder_of(hook) == NULL) {
		return;
	}
	struct activity *activity = context_activity(hook->context);
	activity->in_swap = false;
	const struct process *process = hook->context->reporter->process;
	bool took_picture = hook->context->step.pixels != 0;
	bool is_shown = kind == BOUNDARY_SWAP || activity->swaps == 0;
	if (is_shown && activity_turn_is_ending(activity, process)) {
		finish_work(hook->context);
	}
	bool ended = recorder_boundary_end(recorder_of(hook), kind, hook->boundary_began,
	                                   context_number_surface(hook->context, surface));
	if (kind == BOUNDARY_SWAP) {
		window_presented(&hook->context->tracker);
		rebind_at_swap();
		if (experiment_concerns(hook->context)) {
			experiment_after_swap(hook->context);
		}
	}
	if (replay != NULL) {
		step_end(hook->context, kind, took_picture);
	}
	if (ended && is_shown &&
	    activity_end_frame(activity, process, recorder_is_in_software(recorder_of(hook)))) {
		usage_restart();
		recorder_restart_clock(recorder_of(hook));
	}
	if (kind == BOUNDARY_SWAP) {
		activity->swaps++;
		activity->swapped_ns = clock_now();
	}
	log_flush();
}
