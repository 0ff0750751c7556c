#include "gl/sampler.h"

#include "gl/cost_meter.h"
#include "util/number.h"

#define HISTORY 3

/* Until the cost of an event is known, only this many calls a frame are timed alone. */
#define FIRST_CALLS_CHEAP 256
#define FIRST_CALLS_COSTLY 16

/* Parts of the budget. The rest is kept for what nothing measures: in `bench/run overhead`, state
 * hooks and the writer cost OpenArena 0.5 to 1.3%. The least spare gives it 150 samples in 600
 * frames on llvmpipe, with which `bench/run truth` still has its costliest item in first place. */
#define SPENDABLE 0.7
#define LEAST_SPARE 0.55 /* of that: goes to samples even when other costs use up all */

#define EVENTS_A_SAMPLE 2 /* the run, and the rest of the event that it cuts in two */
#define MOST_BOOST 1000
#define MAX_WEIGHT 1000000

/* Exploring is paid from credit that builds up frame by frame, and that a rare item may overdraw.
 */
#define EXPLORING_SHARE 0.25
#define MOST_CREDIT 12
#define MEMORY_RUNS 32

#define FIRST_LAP_CALLS 16
#define MOST_FIRST_LAPS 32
#define SHORTEST_LAP 4
#define LONGEST_LAP 65536
#define FLUSHING_SHARE 0.5 /* of the spare budget, where the GPU waits */
#define LEAST_CHANCE (1.0 / 128)
/* Of a frame in which samples wait for a software renderer's queue. In `bench/run truth`, samples
 * that do not wait put the game's worst share 17 points off, and these 4. */
#define EMPTYING_CHANCE (1.0 / 32)
#define CALM_FRAMES 16 /* in which the GPU never waited, after which flushing stops */

struct sampler {
	struct frame_plan plan;
	struct sampler_traits traits;
	double budget; /* the part of frame time that profiling may take */
	uint64_t random, frame;
	struct frame_shape history[HISTORY];
	int64_t gpu_ns[2]; /* of the last frames whose times have arrived */
	int64_t floor_ns;
	/* For so many more, a software renderer is taken to work on while the program makes the next.
	 */
	int64_t overlap_frames;
	bool gpu_is_behind; /* so far that the program waits for it, and CPU time is free */
	struct cost_meter meter;
	int64_t hidden_ns;

	double chance; /* that a frame is chosen */
	double rate;   /* a run is sampled with a chance of this times its item's importance */
	double boost, planned_samples;
	struct odds odds;
	double credit;                                       /* in samples, for exploring */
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

/* A chance is rounded to one in a whole number, and so is less than twice the one that is wanted.
 */
static void set_odds(struct sampler *sampler) {
	struct odds *odds = &sampler->odds;
	odds->frame = (uint32_t)sampler->frame + 1;
	if (sampler->plan.option == DETAIL_OPTION_AUTO) {
		odds->limit = (float)(2 * sampler->rate / (sampler->plan.chosen ? sampler->chance : 1));
		odds->wanted_of_any = (sampler->credit >= 1) + (2 * sampler->credit >= MOST_CREDIT);
		odds->wanted_of_rare = sampler->frame >= RARE_GAP && sampler->credit >= -MOST_CREDIT
		                           ? EXPLORATIONS
		                           : odds->wanted_of_any;
	}
}

struct sampler *sampler_create(const struct recorder_options *options, struct sampler_traits traits,
                               uint64_t seed) {
	struct sampler *sampler = malloc(sizeof(*sampler));
	if (sampler != NULL) {
		*sampler = (struct sampler){.traits = traits, .random = seed};
		sampler_restart(sampler, options);
	}
	return sampler;
}

void sampler_restart(struct sampler *sampler, const struct recorder_options *options) {
	struct sampler_traits traits = sampler->traits;
	uint64_t seed = sampler->random;
	*sampler = (struct sampler){
	    .plan = {.option = options->detail,
	             .by_pass = options->detail == DETAIL_OPTION_PASS,
	             .chosen = true,
	             .lap_calls = traits.may_flush ? FIRST_LAP_CALLS : 0},
	    .traits = traits,
	    .budget = SPENDABLE * options->budget / 100,
	    .random = seed,
	    .chance = 1,
	    .odds = {.luck = seed, .typical = 1},
	    .credit = MOST_CREDIT,
	    .lap_calls = FIRST_LAP_CALLS,
	};
	if (traits.whole_passes) {
		sampler->plan.option = DETAIL_OPTION_PASS;
		sampler->plan.by_pass = sampler->plan.whole_passes = sampler->plan.joins_clears = true;
	} else if (options->detail == DETAIL_OPTION_CALL) {
		sampler->plan.single_calls = UINT32_MAX;
	} else if (options->detail == DETAIL_OPTION_AUTO) {
		sampler->plan.single_calls = traits.costly_events ? FIRST_CALLS_COSTLY : FIRST_CALLS_CHEAP;
	}
	set_odds(sampler);
}

const struct frame_plan *sampler_current_plan(const struct sampler *sampler) {
	return &sampler->plan;
}

int64_t sampler_hidden_cost(const struct sampler *sampler) {
	return sampler->hidden_ns;
}

struct odds *sampler_odds(struct sampler *sampler) {
	return &sampler->odds;
}

static double chance_wanted(const struct sampler *sampler, const struct item_history *item) {
	return least(sampler->rate * odds_importance(&sampler->odds, item), 1);
}

void sampler_count_runs(struct sampler *sampler, struct item_history *item, uint32_t runs) {
	item->last_frame = sampler->odds.frame;
	sampler->importance_sum += (double)odds_importance(&sampler->odds, item) * runs;
	sampler->candidates += runs;
	sampler->expected_samples += chance_wanted(sampler, item) * runs;
}

struct choice sampler_choose(struct sampler *sampler, struct item_history *item) {
	bool explores = odds_want_to_explore(&sampler->odds, item);
	sampler_count_runs(sampler, item, 1);
	sampler->odds.luck = odds_next_luck(&sampler->odds);
	double luck = luck_as_chance(sampler->odds.luck);
	double wanted = chance_wanted(sampler, item);
	/* One run in `one_in` is sampled, as far as possible in the chosen frames. */
	if (sampler->plan.option == DETAIL_OPTION_AUTO && wanted * MAX_WEIGHT >= 1) {
		uint32_t one_in = (uint32_t)(1 / wanted + 0.5);
		double beyond_chosen = 1 - one_in * sampler->chance;
		if (sampler->plan.chosen ? luck * one_in * sampler->chance < 1
		                         : luck * one_in * (1 - sampler->chance) < beyond_chosen) {
			return (struct choice){true, one_in - 1};
		}
	}
	if (explores) {
		item->explored++;
		sampler->credit--;
		set_odds(sampler);
	}
	return (struct choice){.alone = explores};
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
	double doubt = sampler->odds.typical / (double)item->timed;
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
	sampler->gpu_is_behind = frame_is_held_by_gpu(frame);
	learn_waiting(sampler, plan, frame, total_ns);
	bool overlaps =
	    sampler->traits.costly_events && frame->lag_ns > frame->swap_ns + frame->frame_ns / 2;
	sampler->overlap_frames = overlaps ? CALM_FRAMES : max64(sampler->overlap_frames - 1, 0);
	if (sampler->overlap_frames > 0) {
		return; /* a frame that waits for the queue only takes time over from the next ones */
	}
	int64_t measured_ns =
	    frame->overhead_ns - (sampler->gpu_is_behind ? 0 : (int64_t)events * sampler->hidden_ns);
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
		shape.clear_edges = (uint32_t)max64(shape.clear_edges, past->clear_edges);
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
	sampler->odds.typical = (float)(sampler->importance_sum / sampler->candidates);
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
	bool overlaps = sampler->overlap_frames > 0;
	sampler->chance = waits      ? clamp(FLUSHING_SHARE * spare_ns / frame_cost_ns, LEAST_CHANCE, 1)
	                  : overlaps ? EMPTYING_CHANCE
	                             : 0.5;
	sampler->plan.chosen = next_random(sampler) < sampler->chance;
	sampler->plan.isolates_samples = overlaps && sampler->plan.chosen;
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
		set_odds(sampler);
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
		plan->joins_clears = sampler->traits.costly_events && !all_fit;
	}
	uint32_t certain = plan->single_calls > 0 ? shape.calls
	                   : plan->by_pass        ? shape.pass_runs
	                                          : shape.runs;
	certain -= plan->joins_clears ? shape.clear_edges : 0;
	double upkeep_ns = sampler->gpu_is_behind ? 0 : (double)shape.upkeep_ns;
	double spare_ns = most(budget_ns - certain * event_ns - upkeep_ns, budget_ns * LEAST_SPARE);
	spare_ns -= plan_flushing(sampler, shape.calls, event_ns + (double)prices.flush_ns, spare_ns);
	/* A sample outside the chosen frames has flushes of its own. */
	double flush_ns = plan->lap_calls > 0 ? (double)prices.flush_ns / 2 : 0;
	plan_samples(sampler, spare_ns / (EVENTS_A_SAMPLE * (event_ns + flush_ns)));
	set_odds(sampler);
}
