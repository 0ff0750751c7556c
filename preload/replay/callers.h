#ifndef PRELOAD_REPLAY_CALLERS_H
#define PRELOAD_REPLAY_CALLERS_H

/* Decides whose calls get the fixed clock and seeds: the program's, and not those of the driver,
 * the window system, sound, cryptography or glprof. Owns the settings and each thread's state. */

#include <stdatomic.h>

#include "preload/link/replay.h"
#include "preload/replay/next.h"

struct replay_thread {
	bool is_real;   /* it works for the driver, or the like */
	bool is_inside; /* this library */
	const bool *is_in_gl;
	const void *call_site; /* of the last call of a wrapper */

	/* For clock.c. */
	bool read_fixed_clock; /* and not the real one, the last time */
	int64_t floor_ns;

	/* For seeds. */
	uint64_t random;
	const void *clock_site, *pid_site; /* from where it last asked for these */

	/* For threads.c. */
	struct worker *worker;
	uint64_t children;
	const void *announced_code;
};

extern __thread __attribute__((tls_model("initial-exec"))) struct replay_thread self;

static inline bool is_in_gl_call(const struct replay_thread *thread) {
	return thread->is_in_gl != NULL && *thread->is_in_gl;
}

/* NULL until the process uses GL. */
extern const struct replay_host *_Atomic host;

/* What has happened in this frame; see enum influence. */
extern atomic_uint influences;

/* All zero in a process that is left alone, such as a shell or an X server. */
const struct replay_settings *replay_settings(void);

/* libraries holds the beginnings of their names, with a space after each. */
bool is_code_of(const char *libraries, const void *code);

enum owner { OWNER_PROGRAM, OWNER_SYSTEM, OWNER_SOUND };
enum owner owner_of(const void *code);

/* Whether a call from there is the program's own. */
bool is_programs_call(const void *caller);

static inline bool is_fixed_for(const void *caller) {
	return replay_settings()->step_ns != 0 && is_programs_call(caller);
}

/* For an exported function. */
#define CALLER __builtin_return_address(0)

static inline void restore_inside(const bool *before) {
	self.is_inside = *before;
}

/* Until the end of the block, every wrapper passes this thread's calls on. */
#define INSIDE_REPLAY() \
	const bool was_inside __attribute__((cleanup(restore_inside), unused)) = self.is_inside; \
	self.is_inside = true

#endif
