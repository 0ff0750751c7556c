#ifndef PRELOAD_EXPERIMENT_TRIAL_H
#define PRELOAD_EXPERIMENT_TRIAL_H

/* Owns the trial that a process is in: the order that all its threads follow, and the clocks. One
 * thread that swaps leads it, and talks to `glprof why`. All of this needs a current context with a
 * recorder, on which GL may be called. */

#include "preload/experiment/experiment_gl.h"

/* What the calls of this thread add to the trial. */
struct trial_tally {
	int64_t calls_ns;         /* see struct trial_result */
	uint64_t calls, vertices; /* since its last swap */
	bool has_drawn;           /* since its last flush */
};
extern THREAD_LOCAL struct trial_tally trial_tally;

/* Brings the context's copy of the order up to date. NULL if no study is going on. */
struct experiment_gl *trial_follow(struct context *context);

void trial_note(const struct experiment_gl *gl, unsigned facts);

/* That much of the trial's time went to calls that count as left out. */
void trial_deduct(const struct experiment_gl *gl, int64_t ns);

/* Counts the swaps of the frames in which calls were looked at. */
unsigned trial_frame(const struct experiment_gl *gl);

/* Of the window that the leader shows. */
struct size trial_window(const struct experiment_gl *gl);

/* Whether the frames that are not timed are still going on. */
bool trial_is_warming(const struct experiment_gl *gl);

/* Adds a picture to the result. */
void trial_take_picture(struct experiment_gl *gl,
                        void (*take)(struct buffer *out, struct experiment_gl *gl));

void trial_flushed(struct experiment_gl *gl);
void trial_first_call(const struct experiment_gl *gl); /* of a frame */
void trial_before_swap(struct experiment_gl *gl);

/* Also begins a study that `glprof why PID` has asked for. */
void trial_after_swap(struct context *context);

#endif
