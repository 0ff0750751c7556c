#include "report/why/limit.h"

#include "report/analyze/stats.h"
#include "util/number.h"

/* Shares of a frame. */
#define GPU_BACKLOG 0.15
#define GPU_RELIEF 0.1
#define SLACK 0.1        /* by which a frame is longer than its limiter asks */
#define STEADY_PACE 0.03 /* between the quartiles */

const char *const limit_names[LIMIT_COUNT] = {"fill",   "geometry", "compute", "copies",
                                              "driver", "present",  "program", "capped"};

static const bool is_on_gpu[LIMIT_COUNT] = {
    [LIMIT_FILL] = true, [LIMIT_GEOMETRY] = true, [LIMIT_COMPUTE] = true, [LIMIT_COPIES] = true};

/* What is decided once for all rounds. */
struct rules {
	enum arm whole; /* that the frame with no pixels is compared with */
	bool is_paced;
};

struct parts {
	double ms[LIMIT_COUNT];
};

static double ms_of(const struct round *round, enum arm arm) {
	return (round_find(round, arm) ?: round_find(round, ARM_CONTROL))->ms;
}

/* The parts add up to the unchanged frame, so none holds what the experiments themselves cost. */
static struct parts parts_of(const struct round *round, struct rules rules) {
	bool is_paced = rules.is_paced;
	const struct trial *bare = round_find(round, ARM_NO_DRAWS);
	double control_ms = ms_of(round, ARM_CONTROL);
	/* A swap that comes sooner may have to wait for the one before it. */
	double swap_ms =
	    is_paced ? 0 : least(bare->swap_ms, round_find(round, ARM_NO_GEOMETRY)->swap_ms);
	double rest_ms = most(bare->ms - bare->calls_ms - (is_paced ? 0 : bare->swap_ms), 0);
	double idle_ms = is_paced ? rest_ms : clamp(bare->idle_ms, 0, rest_ms);
	struct parts parts = {{
	    [LIMIT_FILL] = ms_of(round, rules.whole) - ms_of(round, ARM_NO_PIXELS),
	    [LIMIT_GEOMETRY] = ms_of(round, ARM_NO_PIXELS) - ms_of(round, ARM_NO_GEOMETRY),
	    [LIMIT_COMPUTE] = control_ms - ms_of(round, ARM_NO_DISPATCHES),
	    [LIMIT_COPIES] = control_ms - ms_of(round, ARM_NO_COPIES),
	    [LIMIT_PRESENT] = swap_ms,
	    [LIMIT_PROGRAM] = rest_ms - idle_ms,
	    [LIMIT_CAPPED] = idle_ms,
	}};
	double driver_ms = ms_of(round, ARM_UNCHANGED);
	for (int part = 0; part < LIMIT_COUNT; part++) {
		driver_ms -= parts.ms[part];
	}
	parts.ms[LIMIT_DRIVER] = driver_ms;
	return parts;
}

/* The mean of an expression in `round`, over the rounds that have that arm. */
#define OVER_ROUNDS(rounds, arm, value) \
	({ \
		SCOPED double *values = xcalloc((rounds)->count, sizeof(*values)); \
		size_t count = 0; \
		ARRAY_EACH (round, rounds) { \
			const struct trial *trial = round_find(round, arm); \
			if (trial != NULL) { \
				values[count++] = (value); \
			} \
		} \
		saving_of(values, count); \
	})

static struct distribution describe(const struct round_list *rounds, enum arm arm,
                                    bool of_backlog) {
	SCOPED double *values = xcalloc(rounds->count, sizeof(*values));
	for (size_t i = 0; i < rounds->count; i++) {
		const struct trial *trial = round_find(&rounds->items[i], arm);
		values[i] = of_backlog ? trial->backlog_ms / trial->ms : trial->ms;
	}
	return stats_describe(values, rounds->count);
}

static bool is_steady(const struct round_list *rounds) {
	struct distribution times = describe(rounds, ARM_NO_DRAWS, false);
	return times.p75 - times.p25 < STEADY_PACE * times.median;
}

/* A limiter that spins, and vsync, make up for a delay. So does a window system that copies the
 * last frame meanwhile, but not so steadily. */
static bool has_limiter(const struct round_list *rounds, bool is_in_swap) {
	struct saving absorbed = OVER_ROUNDS(
	    rounds, ARM_DELAYED, 1 - (trial->ms - ms_of(round, ARM_NO_DRAWS)) / trial->delay_ms);
	return absorbed.ms > 0.5 && absorbed.ms - absorbed.margin > 0.25 &&
	       (!is_in_swap || is_steady(rounds));
}

static void measure_arms(struct diagnosis *diagnosis, const struct round_list *rounds) {
	for (enum arm arm = ARM_CONTROL; arm <= ARM_NO_COPIES; arm++) {
		enum arm base = arm == ARM_CONTROL ? ARM_UNCHANGED : ARM_CONTROL;
		diagnosis->arms[arm] = OVER_ROUNDS(rounds, arm, ms_of(round, base) - trial->ms);
		diagnosis->tried[arm] = round_find(&rounds->items[rounds->count - 1], arm) != NULL ||
		                        isfinite(diagnosis->arms[arm].margin);
	}
	diagnosis->frame_ms = OVER_ROUNDS(rounds, ARM_UNCHANGED, trial->ms).ms;
	diagnosis->page_faults = OVER_ROUNDS(rounds, ARM_UNCHANGED, trial->page_faults).ms;
}

static void measure_parts(struct saving *parts, const struct round_list *rounds,
                          struct rules rules) {
	for (int part = 0; part < LIMIT_COUNT; part++) {
		parts[part] = OVER_ROUNDS(rounds, ARM_UNCHANGED, parts_of(round, rules).ms[part]);
	}
}

/* A part counts for as much as it is known to have, so that noise alone makes none the largest. */
static double proven_ms(struct saving part) {
	return fmax(part.ms - part.margin, part.ms / 4);
}

static enum limit largest_but(const struct diagnosis *diagnosis, enum limit other) {
	const struct saving *parts = diagnosis->parts;
	enum limit best = other == LIMIT_FILL ? LIMIT_GEOMETRY : LIMIT_FILL;
	for (enum limit each = 0; each < LIMIT_COUNT; each++) {
		bool competes = each != other && (is_on_gpu[each] || !diagnosis->waits_for_gpu) &&
		                (each != LIMIT_CAPPED || !diagnosis->hides_work);
		best = competes && proven_ms(parts[each]) > proven_ms(parts[best]) ? each : best;
	}
	return best;
}

/* While other threads run. It may wait for them, or they may have nothing to do with it. */
static bool mostly_sleeps(const struct round_list *rounds) {
	return OVER_ROUNDS(rounds, ARM_NO_DRAWS, trial->ms - 3 * trial->own_ms).ms > 0;
}

/* How much longer the program sleeps in a trial than in an unchanged frame. Idle time is below 0
 * where several threads run. */
static double extra_sleep_ms(const struct round *round, const struct trial *trial) {
	const struct trial *unchanged = round_find(round, ARM_UNCHANGED);
	double ms =
	    most(trial->idle_ms - most(unchanged->idle_ms, 0), trial->slept_ms - unchanged->slept_ms);
	return clamp(ms, 0, trial->ms);
}

/* A program that is too slow for its limiter is not held back by it, but its lighter trials are. */
static bool is_below_its_cap(const struct diagnosis *diagnosis) {
	struct saving no_draws = diagnosis->arms[ARM_NO_DRAWS];
	return no_draws.ms - no_draws.margin > SLACK * diagnosis->frame_ms;
}

static void take_out_extra_sleep(struct round_list *out, const struct round_list *rounds) {
	ARRAY_EACH (round, rounds) {
		struct round awake = *round;
		for (size_t i = 0; i < round->count; i++) {
			double ms = extra_sleep_ms(round, &round->trials[i]);
			awake.trials[i].ms -= ms;
			awake.trials[i].idle_ms = most(awake.trials[i].idle_ms - ms, 0);
		}
		array_add(out, awake);
	}
}

void diagnose(struct diagnosis *diagnosis, const struct round_list *rounds, bool overlaps) {
	*diagnosis = (struct diagnosis){.limit = LIMIT_COUNT, .rounds = rounds->count};
	struct saving *parts = diagnosis->parts;
	SCOPED struct round_list awake = {0};
	if (rounds->count == 0) {
		return;
	}
	measure_arms(diagnosis, rounds);
	bool is_slack = is_below_its_cap(diagnosis);
	double lightest_ms = OVER_ROUNDS(rounds, ARM_NO_DRAWS, trial->ms).ms;
	if (is_slack && OVER_ROUNDS(rounds, ARM_NO_DRAWS, extra_sleep_ms(round, trial)).ms >
	                    SLACK * diagnosis->frame_ms) {
		diagnosis->cap_ms = lightest_ms;
		take_out_extra_sleep(&awake, rounds);
		rounds = &awake;
		measure_arms(diagnosis, rounds);
	}
	/* A control is faster where its calls make the driver start on the pixels sooner. */
	struct saving control = diagnosis->arms[ARM_CONTROL];
	struct rules rules = {.whole = control.ms > control.margin / 2 ? ARM_UNCHANGED : ARM_CONTROL};
	measure_parts(parts, rounds, rules);
	diagnosis->bare_ms = parts[LIMIT_PROGRAM].ms + parts[LIMIT_PRESENT].ms;
	rules.is_paced = has_limiter(rounds, parts[LIMIT_PRESENT].ms > parts[LIMIT_PROGRAM].ms);
	diagnosis->hides_work = rules.is_paced && is_slack;
	diagnosis->cap_ms = diagnosis->hides_work ? lightest_ms : diagnosis->cap_ms;
	measure_parts(parts, rounds, rules);

	double relief_ms = 0;
	for (int part = 0; part < LIMIT_COUNT; part++) {
		relief_ms += is_on_gpu[part] ? parts[part].ms : 0;
	}
	bool has_backlog = overlaps && describe(rounds, ARM_UNCHANGED, true).median > GPU_BACKLOG;
	diagnosis->waits_for_gpu = has_backlog && relief_ms > GPU_RELIEF * diagnosis->frame_ms;
	enum limit first = largest_but(diagnosis, LIMIT_COUNT);
	enum limit second = largest_but(diagnosis, first);
	struct saving lead =
	    OVER_ROUNDS(rounds, ARM_UNCHANGED,
	                parts_of(round, rules).ms[first] - parts_of(round, rules).ms[second]);
	diagnosis->clear = lead.ms > lead.margin;
	diagnosis->runner_up = second;
	if (first == LIMIT_PROGRAM && !rules.is_paced && mostly_sleeps(rounds)) {
		diagnosis->runner_up = LIMIT_CAPPED;
		diagnosis->clear = false;
	}
	diagnosis->limit = isfinite(lead.margin) ? first : LIMIT_COUNT;
}
