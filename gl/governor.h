#ifndef GL_GOVERNOR_H
#define GL_GOVERNOR_H

/* Plans which calls of each frame become events of their own.
 *
 * In auto detail every call does if the budget allows. Otherwise runs are merged, and what is
 * left of the budget is saved up and spent in two ways: on the hunt for costly calls, and on
 * a slice of calls that moves evenly over the frame, from which analysis estimates the rest. */

#include "gl/hunt.h"
#include "gl/options.h"

#define GOVERNOR_HISTORY 3

struct frame_shape {
	int64_t frame_ns;
	int64_t upkeep_ns; /* what profiling cost apart from events */
	uint32_t calls;
	uint32_t runs, pass_runs; /* events at frame detail, and at pass detail */
};

struct governor {
	enum detail_option option;
	double budget;      /* the part of frame time that events may take */
	double least_spare; /* the part of that which always goes to the hunt and the slice */
	uint64_t frame;
	struct frame_shape history[GOVERNOR_HISTORY];
	struct hunt hunt;
	double hunt_savings, slice_savings; /* in events */
	uint64_t slices, calls_since_slice;
	int64_t gpu_ns[2]; /* of the last frames whose times have arrived */

	/* The plan for the current frame. */
	uint32_t single_calls; /* the first so many calls are timed alone */
	bool by_pass;
	struct hunt_ticket ticket;
	uint32_t slice_start, slice_length, slice_wrap, slice_weight;
};

/* What an event may take in. */
struct allowance {
	uint32_t calls;
	uint32_t sample_weight;
};

void governor_init(struct governor *governor, const struct recorder_options *options, bool sync);

/* The allowance of an event that starts with the frame's call at `position`. */
struct allowance governor_allow(struct governor *governor, uint32_t position);

/* Learns from a frame whose times have arrived. */
void governor_learn(struct governor *governor, struct hunt_ticket ticket,
                    const struct frame *frame);

/* Plans the next frame. `cost_ns` is what one event costs, or 0 while that is unknown. */
void governor_next_frame(struct governor *governor, struct frame_shape ended, int64_t cost_ns);

#endif
