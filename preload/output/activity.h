#ifndef PRELOAD_OUTPUT_ACTIVITY_H
#define PRELOAD_OUTPUT_ACTIVITY_H

/* What a process does beside its GL calls, as far as it explains a frame or the lack of one: its
 * swaps, its turns under `glprof ab`, its windows, and the times for which it was stopped. */

#include <stdatomic.h>

#include "preload/base/process.h"
#include "report/format/frame.h"

/* All zero is ready. */
struct activity {
	/* For any thread. */
	atomic_int thread; /* that began the last frame */
	atomic_bool in_swap;
	_Atomic uint64_t swaps;
	_Atomic int64_t swapped_ns;
	_Atomic int64_t paused_ns, resumed_ns; /* by `glprof ab`, the last time */
	_Atomic int64_t unheld_until_ns;       /* since there was nobody to take turns with */
	atomic_uint frames_left;               /* in this turn */
	atomic_bool turn_began;

	/* The writer's. */
	int64_t hidden_ns, shown_ns;
	int64_t stopped_ns, continued_ns;
	int64_t checked_ns, explained_ns;
};

/* Whether the frame that is ending is the last of a turn. */
bool activity_turn_is_ending(const struct activity *activity, const struct process *process);

/* After each frame: waits for the other side of `glprof ab`, if the turn is over. Returns whether
 * the time since the frame's end is not the program's. */
bool activity_end_frame(struct activity *activity, const struct process *process, bool in_software);

/* The first is for a frame that is ending, the second for one that the writer has got. */
void activity_flag_turn(struct activity *activity, struct frame *frame);
void activity_flag_absence(struct activity *activity, struct frame *frame);

/* For the writer, after each wait. `waited_ns` is the sum of all the waits that it has asked for so
 * far. Returns for how long the process has been stopped since the last call. */
int64_t activity_find_stop(struct activity *activity, int64_t waited_ns);

/* For the writer, while no frames come. */
enum silence activity_silence(const struct activity *activity);

#endif
