#ifndef PRELOAD_WINDOW_THREAD_H
#define PRELOAD_WINDOW_THREAD_H

/* Owns what glprof knows of each of the program's threads: the context that it holds, and whether
 * it is inside a hook. Only the outermost hook on a thread does anything: a call that comes back in
 * through another preload, a layered driver or an overlay is passed on. */

#include "preload/window/context.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec"), visibility("hidden")))

struct thread_state {
	/* That of `context`; with none, or inside a hook, one that is closed. */
	struct fast_path *fast_path;
	unsigned hook_index;     /* set by the thunk that was called */
	struct tracker *tracker; /* that of `context`; NULL inside a hook and while it only compiles */
	struct context *context; /* current on this thread */
	bool in_hook, in_work;   /* the fast path sets neither: it only counts, and jumps on */
	uintptr_t hook_depth;    /* the stack address of the outermost hook; 0 for a whole thread */
	unsigned inner_swaps;    /* that have come since it began */

	/* For current.c. */
	bool over_cap;
	int64_t searched_ns; /* for a context that was made current behind our back */

	/* For exit.c. */
	bool exit_watched;
	uint64_t blocked_signals;
};

extern THREAD_LOCAL struct thread_state thread;

enum entry_kind {
	ENTRY_OWN,  /* glprof.h, an exit handler and the like */
	ENTRY_CALL, /* a hooked function */
	ENTRY_WORK, /* one that makes the GPU work */
	ENTRY_SWAP,
};

/* Returns false if the thread is inside glprof already. Otherwise thread_leave() must follow, with
 * the errno that the program is to see. */
bool thread_enter(enum entry_kind kind, int *saved_errno);
void thread_leave(int saved_errno);

/* An exception or a longjmp is leaving the hook that the thread is in. */
void thread_note_unwinding(void);

/* The thread takes a context that the registry has marked as held. */
void thread_hold_context(struct context *context);

/* Gives the thread's context back to the registry. Calls no GL. */
void thread_release_context(void);

/* Makes the state that of a new thread; with `in_hook`, one whose hooks pass every call on. */
void thread_reset(bool in_hook);

#endif
