#ifndef GL_COST_METER_H
#define GL_COST_METER_H

/* Finds the cost of profiling that nothing measures directly, such as cold caches or a driver's
 * extra work. The sampler tosses a coin for each frame, and looks more closely at the frames that
 * win. If those take longer than their neighbours by more than was measured, this says by how much.
 * Pure, like the sampler. */

#include "util/common.h"

struct metered_frame {
	bool chosen;
	double rest_ns; /* its time, less what profiling was measured to cost */
	double events;
};

/* All zero is ready. */
struct cost_meter {
	struct metered_frame last;
	bool has_last;
	/* Over pairs of neighbours of which one was chosen; old pairs fade. */
	double pairs, time_sum, time_squares, time_spread, event_sum;
};

/* Call for consecutive frames. */
void cost_meter_add(struct cost_meter *meter, struct metered_frame frame);

/* What each event costs beyond what was measured, as far as the frames prove it. */
int64_t cost_meter_hidden_ns(const struct cost_meter *meter);

#endif
