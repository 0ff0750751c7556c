#ifndef PRELOAD_WINDOW_CONTEXT_H
#define PRELOAD_WINDOW_CONTEXT_H

/* One GL context of the program. Owns its fast path, tracker and recorder, and connects them to the
 * process's reporter. The thread that holds it (see registry.h) may use all of it. Also owns the
 * one fact that all contexts share, `half_blocks`. */

#include "gl/recorder.h"
#include "preload/output/reporter.h"
#include "preload/track/tracker.h"
#include "preload/window/system.h"

#define MAX_SURFACES 16

struct experiment_gl;
struct registry;

/* How the program knows a context. */
struct context_handle {
	const struct window_system *system;
	void *display, *handle;
};

/* Pairs of calls that a display list may hold one half of. */
enum bracket { BRACKET_ATTRIBUTES, BRACKET_OBSERVER, BRACKET_COUNT };

struct context {
	struct fast_path fast_path;
	struct tracker tracker;
	_Atomic(struct recorder *) recorder; /* NULL until the first call that needs one */

	struct reporter *reporter;
	const void *provider; /* an address in the library that serves it */
	const char *gpu, *driver;
	_Atomic(const char *) name;
	atomic_uint number, thread_id;
	_Atomic int64_t rendered_ns; /* when the last frame that was delivered ended */
	struct gl_size_queries sizes;
	struct gl_abilities abilities;
	struct experiment_gl *experiment_gl; /* one block */
	bool in_experiment;                  /* it has heard of a study that is going on */
	bool in_list;
	int list_brackets[BRACKET_COUNT]; /* that the list being made has opened */
	uintptr_t surfaces[MAX_SURFACES]; /* the last that it swapped */
	unsigned surface_count;
	int64_t swap_interval, began_ns;
	struct step_facts step; /* for the next frame that ends */
	uint64_t swaps_at_cut;  /* of the process, when its last frame was ended for another's swap */
	bool has_lists, has_disjoint;
	atomic_bool gone; /* its driver or its display connection is: no GL call may be made */

	/* The registry's, and changed only under its lock. */
	struct registry *registry;
	struct context_handle id;
	struct context *prev, *next;
	bool held;
	bool destroyed; /* by the program, and alive only for as long as it stays current */
};

/* Some display list of the process holds half a glBegin block. */
extern atomic_bool half_blocks __attribute__((visibility("hidden")));

/* `sharing` is a context whose objects it shares, or NULL. Returns NULL when memory is short. */
struct context *context_create(struct reporter *reporter, const void *provider,
                               struct context *sharing);

/* Delivers the frames that are left. Calls no GL. */
void context_destroy(struct context *context);

/* NULL if there is no context, or it has no recorder yet. */
static inline struct recorder *context_recorder(const struct context *context) {
	return context != NULL ? context->recorder : NULL;
}

/* While it is current. On failure, `recorder` stays NULL. */
void context_start_recording(struct context *context);

static inline struct activity *context_activity(const struct context *context) {
	return &context->reporter->captures.activity;
}

/* Before it stops being current. A context that draws for another one to show, as that of a widget
 * does, ends a frame for each of that one's swaps. */
void context_follow_swaps(struct context *context);

/* GL may draw into this X window, if it is one. */
void window_note(uint32_t window);

/* Numbers the windows that a context swaps, from 1; and gives 0 for 0. */
uint32_t context_number_surface(struct context *context, uintptr_t surface);

/* A GL or window system function of the context's own provider, or NULL. */
gl_function context_function(void *context, const char *name);

#define CONTEXT_FUNCTION(context, pointer, name) \
	(((pointer) = (__typeof__(pointer))context_function(context, name)) != NULL)

#endif
