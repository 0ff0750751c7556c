#include "gl/cost_meter.h"

#include "util/number.h"

#define FADING 0.998
#define FEWEST_PAIRS 16
#define OUTLIER_SPREADS 3 /* a hitch counts as no more than this many usual differences */
#define PROOF_ERRORS 2    /* standard errors by which the estimate is lowered */

void cost_meter_add(struct cost_meter *meter, struct metered_frame frame) {
	struct metered_frame last = meter->last;
	bool is_pair = meter->has_last && last.chosen != frame.chosen;
	meter->last = frame;
	meter->has_last = !is_pair; /* pairs that shared a frame would not be independent */
	if (!is_pair) {
		return;
	}
	double sign = frame.chosen ? 1 : -1;
	double time = sign * (frame.rest_ns - last.rest_ns);
	double limit = most(OUTLIER_SPREADS * meter->time_spread / most(meter->pairs, 1),
	                    least(frame.rest_ns, last.rest_ns) / 100);
	double part = limit / most(most(time, -time), limit + 1e-9);
	time *= part;
	meter->pairs = meter->pairs * FADING + 1;
	meter->time_sum = meter->time_sum * FADING + time;
	meter->time_squares = meter->time_squares * FADING + time * time;
	meter->time_spread = meter->time_spread * FADING + most(time, -time);
	meter->event_sum = meter->event_sum * FADING + part * sign * (frame.events - last.events);
}

int64_t cost_meter_hidden_ns(const struct cost_meter *meter) {
	if (meter->pairs < FEWEST_PAIRS || meter->event_sum < meter->pairs / 2) {
		return 0;
	}
	double variance = meter->time_squares - meter->time_sum * meter->time_sum / meter->pairs;
	double proven = meter->time_sum - PROOF_ERRORS * square_root(most(variance, 0));
	return (int64_t)(most(proven, 0) / meter->event_sum);
}
