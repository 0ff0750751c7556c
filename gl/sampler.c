#include "gl/sampler.h"

#include "gl/cost_meter.h"
#include "util/number.h"

#define HISTORY 3

/* Until the cost of an event is known, only this many calls a frame are timed alone. */
#define FIRST_CALLS_CHEAP 256
#define FIRST_CALLS_COSTLY 16

/* Parts of the budget. What is not `spendable` is kept for what nothing measures: state hooks and
 * the writer. `least_spare` goes to samples even when categories and upkeep use up the rest. A
 * GPU's events are cheap enough for smaller parts to buy a thousand samples a second. */
static const struct shares {
	double spendable, least_spare;
} cheap_shares = {0.7, 0.35}, costly_shares = {1, 0.8};

#define EVENTS_A_SAMPLE 2 /* the run, and the rest of the event that it cuts in two */
#define MOST_BOOST 1000
#define MAX_WEIGHT 1000000

/* A new item is timed a few times for certain, out of credit that builds up frame by frame. */
#define EXPLORATIONS 2
#define EXPLORING_SHARE 0.25
#define MOST_CREDIT 12
#define RARE_GAP 4 /* frames without it, from which an item may overdraw the credit */
#define MEMORY_RUNS 32

#define FIRST_LAP_CALLS 16
#define MOST_FIRST_LAPS 32
#define SHORTEST_LAP 4
#define LONGEST_LAP 65536
#define FLUSHING_SHARE 0.7 /* of the spare budget, where the GPU waits */
#define LEAST_CHANCE (1.0 / 128)
#define CALM_FRAMES 16 /* in which the GPU never waited, after which flushing stops */

struct sampler {
	struct frame_plan plan;
	struct sampler_traits traits;
	double budget;      /* the part of frame time that profiling may take */
	double least_spare; /* the part of that which always goes to samples */
	uint64_t random, frame;
	struct frame_shape history[HISTORY];
	int64_t gpu_ns[2]; /* of the last frames whose times have arrived */
	int64_t floor_ns;
	struct cost_meter meter;
	int64_t hidden_ns;

	double chance; /* that a frame is chosen */
	double rate;   /* a run is sampled with a chance of this times its item's importance */
	double boost, planned_samples;
	double typical; /* the importance of an item of which nothing is known */
	double credit;  /* in samples, for exploring */
	double expected_samples, importance_sum, candidates; /* over the current frame's runs */

	double lap_calls;
	unsigned calm_frames;
};

/* From 0 to just below 1; splitmix64. */
static double next_random(struct sampler *sampler) {
	uint64_t bits = sampler->random += UINT64_C(0x9e3779b97f4a7c15);
	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return (double)(int64_t)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

struct sampler *sampler_create(const struct recorder_options *options, struct sampler_traits traits,
                               uint64_t seed) {
	struct sampler *sampler = malloc(sizeof(*sampler));
	if (sampler == NULL) {
		return NULL;
	}
	struct shares shares = traits.costly_events ? costly_shares : cheap_shares;
	*sampler = (struct sampler){
	    .plan = {.option = options->detail,
	             .by_pass = options->detail == DETAIL_OPTION_PASS,
	             .chosen = true,
	             .lap_calls = traits.may_flush ? FIRST_LAP_CALLS : 0},
	    .traits = traits,
	    .budget = shares.spendable * options->budget / 100,
	    .least_spare = shares.least_spare / shares.spendable,
	    .random = seed,
	    .chance = 1,
	    .typical = 1,
	    .credit = MOST_CREDIT,
	    .lap_calls = FIRST_LAP_CALLS,
	};
	if (traits.whole_passes) {
		sampler->plan.option = DETAIL_OPTION_PASS;
		sampler->plan.by_pass = sampler->plan.whole_passes = true;
	} else if (options->detail == DETAIL_OPTION_CALL) {
		sampler->plan.single_calls = UINT32_MAX;
	} else if (options->detail == DETAIL_OPTION_AUTO) {
		sampler->plan.single_calls = traits.costly_events ? FIRST_CALLS_COSTLY : FIRST_CALLS_CHEAP;
	}
	return sampler;
}

const struct frame_plan *sampler_current_plan(const struct sampler *sampler) {
	return &sampler->plan;
}

int64_t sampler_hidden_cost(const struct sampler *sampler) {
	return sampler->hidden_ns;
}

/* An item that comes back in every frame can wait for its turn; a rare one may not get another. */
static bool explores(struct sampler *sampler, struct item_history *item, uint64_t absence) {
	if (item->explored >= EXPLORATIONS || item->timed >= EXPLORATIONS) {
		return false;
	}
	bool rare = absence >= RARE_GAP && sampler->frame >= RARE_GAP;
	bool first = item->explored + item->timed == 0;
	if (sampler->credit < (rare ? -MOST_CREDIT : first ? 1 : MOST_CREDIT / 2)) {
		return false;
	}
	sampler->credit--;
	item->explored++;
	return true;
}

struct choice sampler_choose(struct sampler *sampler, struct item_history *item) {
	if (sampler->plan.option != DETAIL_OPTION_AUTO) {
		return (struct choice){0};
	}
	uint64_t absence = sampler->frame + 1 - item->last_frame;
	item->last_frame = sampler->frame + 1;
	double importance = item->timed > 0 ? item->importance : sampler->typical;
	double wanted = clamp(sampler->rate * importance, 1.0 / MAX_WEIGHT, 1);
	sampler->importance_sum += importance;
	sampler->candidates++;
	sampler->expected_samples += wanted;

	/* One run in `one_in` is sampled, as far as possible in the chosen frames. The first test only
	 * spares most runs the division. */
	double luck = next_random(sampler);
	if (luck * sampler->chance < 2 * wanted) {
		uint32_t one_in = (uint32_t)(1 / wanted + 0.5);
		double beyond_chosen = 1 - one_in * sampler->chance;
		if (sampler->plan.chosen ? luck * one_in * sampler->chance < 1
		                         : luck * one_in * (1 - sampler->chance) < beyond_chosen) {
			return (struct choice){true, one_in - 1};
		}
	}
	return (struct choice){.alone = explores(sampler, item, absence)};
}

void sampler_learn_run(struct sampler *sampler, struct item_history *item, int64_t duration_ns) {
	item->timed += item->timed < MEMORY_RUNS;
	double floor_ns = (double)sampler->floor_ns;
	double step = most((double)duration_ns - 1.5 * floor_ns, 0) - item->mean_ns;
	if (item->timed > 1 && sampler->traits.costly_events) {
		/* Other threads hold a software renderer up, and such a run must not draw the samples away
		 * from other items. A real change gets through in a few runs. */
		step = least(step, item->mean_ns + 2 * floor_ns);
	}
	double mean = item->mean_ns + step / item->timed;
	double variance = (1 - 1.0 / item->timed) * (item->variance + step * step / item->timed);
	item->mean_ns = (float)mean;
	item->variance = (float)variance;
	/* The error of a total is least when each run is sampled in proportion to its deviation. A few
	 * runs say little of that, so it is taken to be at least half the mean, and at first typical.
	 */
	double doubt = sampler->typical / item->timed;
	item->importance =
	    (float)square_root(variance + (mean * mean + doubt * doubt) / 4 + floor_ns * floor_ns + 1);
}

/* Laps are made as long as they can be without the driver submitting in the middle of one. */
static void learn_waiting(struct sampler *sampler, const struct frame_plan *plan,
                          const struct frame *frame, int64_t total_ns) {
	bool flushed = plan->chosen && plan->lap_calls > 0;
	bool may_have_waited = frame->idle_ns * 20 > total_ns;
	if (flushed && may_have_waited) {
		sampler->lap_calls = most(least(sampler->lap_calls, plan->lap_calls * 0.6), SHORTEST_LAP);
	} else if (flushed && sampler->lap_calls < sampler->history[0].calls) {
		sampler->lap_calls = least(sampler->lap_calls * 1.08, LONGEST_LAP);
	}
	/* Flushing hides the waiting, but a GPU that is soon done after the last call was not behind.
	 */
	bool waits = flushed ? (total_ns - frame->lag_ns) * 20 > total_ns : may_have_waited;
	sampler->calm_frames = waits ? 0 : (unsigned)min64(sampler->calm_frames + 1, CALM_FRAMES);
}

void sampler_learn(struct sampler *sampler, const struct frame_plan *plan,
                   const struct frame *frame, size_t events) {
	int64_t total_ns = frame_totals(frame).total_ns;
	sampler->gpu_ns[1] = sampler->gpu_ns[0];
	sampler->gpu_ns[0] = total_ns - frame->idle_ns - frame->overhead_ns;
	learn_waiting(sampler, plan, frame, total_ns);
	int64_t measured_ns = frame->overhead_ns - (int64_t)events * sampler->hidden_ns;
	cost_meter_add(&sampler->meter,
	               (struct metered_frame){plan->chosen, (double)(frame->frame_ns - measured_ns),
	                                      (double)events});
	sampler->hidden_ns = cost_meter_hidden_ns(&sampler->meter);
}

/* The most calls and the shortest time of the last frames: one long frame buys no detail. */
static struct frame_shape expected_shape(const struct sampler *sampler) {
	struct frame_shape shape = sampler->history[0];
	for (uint64_t i = 1; i < HISTORY && i < sampler->frame; i++) {
		const struct frame_shape *past = &sampler->history[i];
		shape.frame_ns = min64(shape.frame_ns, past->frame_ns);
		shape.upkeep_ns = min64(shape.upkeep_ns, past->upkeep_ns);
		shape.calls = (uint32_t)max64(shape.calls, past->calls);
		shape.runs = (uint32_t)max64(shape.runs, past->runs);
		shape.pass_runs = (uint32_t)max64(shape.pass_runs, past->pass_runs);
	}
	/* A program that runs ahead of the GPU has short frames only until the queue is full. */
	shape.frame_ns = max64(shape.frame_ns, min64(sampler->gpu_ns[0], sampler->gpu_ns[1]));
	return shape;
}

/* Sets the rate so that a frame gets that many samples. */
static void plan_samples(struct sampler *sampler, double samples) {
	double exploring = least(EXPLORING_SHARE * samples, MOST_CREDIT - sampler->credit);
	sampler->credit += exploring;
	samples -= exploring;
	if (sampler->candidates == 0) {
		return;
	}
	sampler->typical = sampler->importance_sum / sampler->candidates;
	/* Runs that are sampled for certain leave more for the others than their proportion says. */
	double shortfall = sampler->planned_samples / most(sampler->expected_samples, 1e-9);
	bool saturated = 2 * sampler->expected_samples > sampler->candidates;
	sampler->boost =
	    saturated ? 1 : clamp(sampler->boost * (3 + least(shortfall, 3)) / 4, 1, MOST_BOOST);
	sampler->rate = sampler->boost * samples / sampler->importance_sum;
	sampler->planned_samples = samples;
	sampler->expected_samples = sampler->importance_sum = sampler->candidates = 0;
}

/* Returns what the flushing takes of `spare_ns`, on average. */
static double plan_flushing(struct sampler *sampler, uint32_t calls, double lap_ns,
                            double spare_ns) {
	bool waits = sampler->traits.may_flush && sampler->calm_frames < CALM_FRAMES;
	double frame_cost_ns = waits ? (calls / sampler->lap_calls + 1) * lap_ns : 0;
	sampler->plan.lap_calls = waits ? (uint32_t)sampler->lap_calls : 0;
	sampler->chance =
	    waits ? clamp(FLUSHING_SHARE * spare_ns / frame_cost_ns, LEAST_CHANCE, 1) : 0.5;
	sampler->plan.chosen = next_random(sampler) < sampler->chance;
	return least(sampler->chance * frame_cost_ns, FLUSHING_SHARE * spare_ns);
}

void sampler_plan(struct sampler *sampler, struct frame_shape ended, struct prices prices) {
	struct frame_plan *plan = &sampler->plan;
	sampler->history[sampler->frame++ % HISTORY] = ended;
	sampler->floor_ns = prices.floor_ns;
	struct frame_shape shape = expected_shape(sampler);
	bool automatic = plan->option == DETAIL_OPTION_AUTO;
	if (prices.event_ns == 0) {
		sampler->lap_calls = most(sampler->lap_calls, (double)shape.calls / MOST_FIRST_LAPS);
		plan->lap_calls = plan->lap_calls > 0 ? (uint32_t)sampler->lap_calls : 0;
		plan->single_calls =
		    !automatic || shape.calls <= plan->single_calls ? plan->single_calls : 0;
		return;
	}
	double event_ns = (double)(prices.event_ns + sampler->hidden_ns);
	double budget_ns = sampler->budget * (double)shape.frame_ns;
	double events = budget_ns / event_ns;
	bool all_fit = shape.calls <= events;
	if (automatic) {
		/* Should the frame turn out much larger, its rest is merged. */
		plan->single_calls = all_fit ? (uint32_t)least(2 * events, UINT32_MAX) : 0;
		plan->by_pass = !all_fit && shape.pass_runs - shape.runs <= events / 4;
	}
	uint32_t certain = plan->single_calls > 0 ? shape.calls
	                   : plan->by_pass        ? shape.pass_runs
	                                          : shape.runs;
	double spare_ns = most(budget_ns - certain * event_ns - (double)shape.upkeep_ns,
	                       budget_ns * sampler->least_spare);
	spare_ns -= plan_flushing(sampler, shape.calls, event_ns + (double)prices.flush_ns, spare_ns);
	/* A sample outside the chosen frames has flushes of its own. */
	double flush_ns = plan->lap_calls > 0 ? (double)prices.flush_ns / 2 : 0;
	plan_samples(sampler, spare_ns / (EVENTS_A_SAMPLE * (event_ns + flush_ns)));
}
