#ifndef GL_SAMPLER_H
#define GL_SAMPLER_H

/* Decides what is timed in each frame, and owns what it has learnt from earlier ones. Pure: it
 * calls no GL and reads no clock.
 *
 * In auto detail every call is timed alone if the budget allows. Otherwise calls are merged, and
 * runs of one item are picked at random to be timed alone: the more an item's runs cost and vary,
 * the more often. Nothing depends on a call's place in the frame.
 *
 * Where the GPU waits for the program, some frames are also flushed: see timer_lap(). */

#include "gl/odds.h"
#include "gl/options.h"

struct sampler;

/* What a frame that has just ended was like. */
struct frame_shape {
	int64_t frame_ns;  /* without the cost of profiling */
	int64_t upkeep_ns; /* what profiling cost apart from events */
	uint32_t calls;
	uint32_t item_runs, pass_runs, runs; /* with one item; events at pass detail; at frame detail */
	uint32_t clear_edges; /* of those, the ones that begin only because clears and draws meet */
};

struct frame_plan {
	enum detail_option option;
	uint32_t single_calls; /* the first so many calls are timed alone */
	bool by_pass;          /* a change of target or group ends an event */
	bool whole_passes;     /* only a change of target does */
	bool joins_clears;     /* they are timed with the draws, unless they are samples */
	bool chosen;           /* by chance, for a closer look */
	/* They wait for earlier work, so that the program's thread cannot hold the renderer up. */
	bool isolates_samples;
	/* Not 0 if the GPU waits for the program. The events of a chosen frame, and the samples of any,
	 * are then flushed after every so many calls. */
	uint32_t lap_calls;
};

/* What profiling costs, in nanoseconds. */
struct prices {
	int64_t event_ns; /* 0 while unknown */
	int64_t flush_ns;
	int64_t floor_ns; /* what an empty event measures */
};

struct choice {
	bool alone;
	uint32_t weight; /* the merged runs that it stands for */
};

/* Whether the GPU is more than two frames behind. The program then waits for it in some call, and
 * what it does meanwhile costs no frame time. */
static inline bool frame_is_held_by_gpu(const struct frame *frame) {
	return frame->timing == TIMING_ASYNC && frame->lag_ns > 2 * frame->frame_ns;
}

struct sampler_traits {
	bool costly_events; /* each takes a flush or a wait */
	bool may_flush;     /* events can hold idle time, and flushing can keep that out */
	bool whole_passes;  /* nothing shorter can be timed */
};

/* NULL when memory is short; free() destroys it. */
struct sampler *sampler_create(const struct recorder_options *options, struct sampler_traits traits,
                               uint64_t seed);

/* Between two frames. */
void sampler_restart(struct sampler *sampler, const struct recorder_options *options);

void sampler_plan(struct sampler *sampler, struct frame_shape ended, struct prices prices);

/* The plan in force. The address stays, and sampler_plan() changes what it holds. */
const struct frame_plan *sampler_current_plan(const struct sampler *sampler);

/* At the first call of a run of one item, unless the plan times every call alone. */
struct choice sampler_choose(struct sampler *sampler, struct item_history *item);

/* The address stays. */
struct odds *sampler_odds(struct sampler *sampler);

/* For runs that odds_pass_over() has let go. */
void sampler_count_runs(struct sampler *sampler, struct item_history *item, uint32_t runs);

/* Once a frame's times have arrived: first for each of its events that holds a single item, then
 * for the frame. `events` are the extra ones of struct timer_findings. */
void sampler_learn_run(struct sampler *sampler, struct item_history *item, int64_t duration_ns);
void sampler_learn(struct sampler *sampler, const struct frame_plan *plan,
                   const struct frame *frame, size_t events);

/* What each event costs beyond what the timer measures. */
int64_t sampler_hidden_cost(const struct sampler *sampler);

#endif
