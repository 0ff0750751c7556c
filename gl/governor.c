#include "gl/governor.h"

/* Until the cost of an event is known, only this many calls a frame are timed alone. */
#define FIRST_CALLS_ASYNC 256
#define FIRST_CALLS_SYNC 16

/* Parts of the budget. What is not `spendable` is kept for what nothing measures: state hooks, cold
 * caches, the writer. `least_spare` goes to finding out more even when runs and upkeep use up the
 * rest. A GPU's events are cheap enough for smaller parts to buy a thousand samples a second. */
static const struct shares {
	double spendable, least_spare;
} async_shares = {0.6, 0.2}, sync_shares = {0.8, 0.4};

#define LEAST_SLICE 4
/* The most extra events that one frame gets from savings. */
#define MAX_BURST (2.0 * HUNT_MAX_PINS + HUNT_PARTS + 1)
#define GOLDEN_RATIO_64 UINT64_C(0x9e3779b97f4a7c15)

void governor_init(struct governor *governor, const struct recorder_options *options, bool sync) {
	struct shares shares = sync ? sync_shares : async_shares;
	*governor = (struct governor){
	    .option = options->detail,
	    .budget = shares.spendable * options->budget / 100,
	    .least_spare = shares.least_spare / shares.spendable,
	    .by_pass = options->detail == DETAIL_OPTION_PASS,
	    .hunt_savings = HUNT_PARTS + 1,
	    .slice_savings = MAX_BURST,
	};
	if (options->detail == DETAIL_OPTION_CALL) {
		governor->single_calls = UINT32_MAX;
	} else if (options->detail == DETAIL_OPTION_AUTO) {
		governor->single_calls = sync ? FIRST_CALLS_SYNC : FIRST_CALLS_ASYNC;
	}
}

/* The slice wraps around, so that the calls at both ends of a frame get their share. */
static bool in_slice(const struct governor *governor, uint32_t position) {
	uint32_t offset = position >= governor->slice_start
	                      ? position - governor->slice_start
	                      : position + governor->slice_wrap - governor->slice_start;
	return position < governor->slice_wrap && offset < governor->slice_length;
}

struct allowance governor_allow(struct governor *governor, uint32_t position) {
	if (position < governor->single_calls) {
		return (struct allowance){.calls = 1};
	}
	struct pin *pin = hunt_pin_at(&governor->hunt, position);
	bool sliced = governor->slice_length > 0 && in_slice(governor, position);
	if (pin != NULL && (governor->ticket.pins || sliced)) {
		uint64_t hidden = governor->frame - pin->timed_in - 1;
		pin->timed_in = governor->frame;
		return (struct allowance){1, (uint32_t)min64((int64_t)hidden, UINT32_MAX)};
	}
	if (sliced) {
		return (struct allowance){1, governor->slice_weight};
	}
	uint32_t cut = hunt_next_cut(&governor->hunt, governor->ticket, position);
	if (governor->slice_length > 0 && governor->slice_start > position &&
	    governor->slice_start < cut) {
		cut = governor->slice_start;
	}
	return (struct allowance){.calls = cut > position ? cut - position : 1};
}

static double least(double a, double b) {
	return a < b ? a : b;
}

static double most(double a, double b) {
	return a > b ? a : b;
}

/* Returns the part of the spare events that it takes. */
static double plan_hunt(struct governor *governor, double spare) {
	double repaid = least(spare / 3, governor->hunt.debt);
	double saved = least((spare - repaid) * 2 / 3, MAX_BURST - governor->hunt_savings);
	governor->hunt.debt -= repaid;
	governor->hunt_savings += saved;
	governor->ticket = hunt_plan(&governor->hunt, governor->frame, &governor->hunt_savings);
	return repaid + saved;
}

/* A small frame is sampled whole, which compares its calls under equal conditions. */
static void plan_slice(struct governor *governor, uint32_t calls, double spare) {
	double shortest = calls <= MAX_BURST ? calls : LEAST_SLICE;
	governor->slice_savings = least(governor->slice_savings + spare, most(spare, shortest) + 2);
	governor->calls_since_slice += calls;
	if (governor->slice_savings < shortest + 1) {
		return;
	}
	uint32_t length = (uint32_t)least(governor->slice_savings - 1, calls);
	governor->slice_savings -= length + 1;
	governor->slice_length = length;
	governor->slice_wrap = calls;
	/* Steps of the golden ratio cover the frame evenly however soon the run ends. */
	governor->slice_start = (uint32_t)((++governor->slices * GOLDEN_RATIO_64 >> 32) * calls >> 32);
	governor->slice_weight =
	    (uint32_t)least(((double)governor->calls_since_slice - length) / length + 0.5, UINT32_MAX);
	governor->calls_since_slice = 0;
}

/* The most calls and the shortest time of the last frames: one long frame buys no detail. */
static struct frame_shape expected_shape(const struct governor *governor) {
	struct frame_shape shape = governor->history[0];
	for (uint64_t i = 1; i < GOVERNOR_HISTORY && i < governor->frame; i++) {
		const struct frame_shape *past = &governor->history[i];
		shape.frame_ns = min64(shape.frame_ns, past->frame_ns);
		shape.calls = (uint32_t)max64(shape.calls, past->calls);
		shape.runs = (uint32_t)max64(shape.runs, past->runs);
		shape.pass_runs = (uint32_t)max64(shape.pass_runs, past->pass_runs);
	}
	/* A program that runs ahead of the GPU has short frames only until the queue is full. */
	shape.frame_ns = max64(shape.frame_ns, min64(governor->gpu_ns[0], governor->gpu_ns[1]));
	return shape;
}

void governor_learn(struct governor *governor, struct hunt_ticket ticket,
                    const struct frame *frame) {
	if (governor->option == DETAIL_OPTION_AUTO) {
		int64_t total_ns = frame_totals(frame).total_ns;
		governor->gpu_ns[1] = governor->gpu_ns[0];
		governor->gpu_ns[0] = total_ns - frame->overhead_ns;
		hunt_learn(&governor->hunt, ticket, frame, total_ns);
	}
}

void governor_next_frame(struct governor *governor, struct frame_shape ended, int64_t cost_ns) {
	governor->history[governor->frame++ % GOVERNOR_HISTORY] = ended;
	if (governor->option != DETAIL_OPTION_AUTO) {
		return;
	}
	struct frame_shape shape = expected_shape(governor);
	governor->ticket = (struct hunt_ticket){.frame = governor->frame};
	governor->slice_length = 0;
	if (cost_ns == 0) {
		governor->single_calls = shape.calls <= governor->single_calls ? governor->single_calls : 0;
		governor->calls_since_slice += governor->single_calls > 0 ? 0 : shape.calls;
		return;
	}
	double events = governor->budget * (double)shape.frame_ns / (double)cost_ns;
	if (shape.calls <= events) {
		/* Should the frame turn out much larger, its rest is merged. */
		governor->single_calls = (uint32_t)least(2 * events, UINT32_MAX);
		governor->by_pass = false;
		governor->hunt.pin_count = 0;
		return;
	}
	governor->single_calls = 0;
	governor->by_pass = shape.pass_runs - shape.runs <= events / 2;
	double committed = (governor->by_pass ? shape.pass_runs : shape.runs) +
	                   (double)ended.upkeep_ns / (double)cost_ns;
	double spare = most(events - committed, events * governor->least_spare);
	if (shape.calls > MAX_BURST) {
		spare -= plan_hunt(governor, spare);
	} else {
		governor->hunt.pin_count = 0;
	}
	if (shape.calls > shape.runs) {
		plan_slice(governor, shape.calls, spare);
	}
}
