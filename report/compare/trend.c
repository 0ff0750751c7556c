#include "report/compare/trend.h"

#include <math.h>

#include "report/analyze/stats.h"

#define SHORTEST_LEVEL 2 /* one night is an outlier; two are a step */
#define JUMP_REACH 7
#define STEP_SIGMAS 5
#define JUMP_SIGMAS 3
#define CREEP_SIGMAS 5
#define LEAP_SIGMAS 4
#define LEAP_THRESHOLDS 3
#define LEAST_NOISE 0.002

struct fit_state {
	double *logs;           /* without single outliers */
	double *sums, *moments; /* of those before each place; and of each times its place */
	double noise, threshold;
	struct trend *trend;
	double slope_sum, slope_weight; /* over the levels between steps */
};

/* Sums about the means, for a straight line through some points. */
struct line {
	double count, x, y, xx, xy;
};

static struct line fit(const struct fit_state *state, size_t first, size_t end) {
	double count = (double)(end - first);
	double x = (double)(first + end - 1) / 2;
	double sum = state->sums[end] - state->sums[first];
	return (struct line){count, x, sum / count, count * (count * count - 1) / 12,
	                     state->moments[end] - state->moments[first] - x * sum};
}

/* The height of a step at `at`, if both sides share one slope; and that in deviations. */
static double fit_step(const struct fit_state *state, size_t first, size_t at, size_t end,
                       double *sigmas) {
	struct line left = fit(state, first, at);
	struct line right = fit(state, at, end);
	double spread = left.xx + right.xx;
	double height = right.y - left.y - (left.xy + right.xy) / spread * (right.x - left.x);
	*sigmas =
	    fabs(height) /
	    (state->noise * sqrt(1 / left.count + 1 / right.count + pow(right.x - left.x, 2) / spread));
	return height;
}

static void split(struct fit_state *state, size_t first, size_t end) {
	size_t best = 0;
	double best_sigmas = STEP_SIGMAS;
	double jump = 0;
	for (size_t at = first + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= end; at++) {
		double sigmas;
		fit_step(state, first, at, end, &sigmas);
		/* A bend fits a step too, but only a step shows between its neighbours. */
		struct line before = fit(state, at - (size_t)min64((int64_t)(at - first), JUMP_REACH), at);
		struct line after = fit(state, at, at + (size_t)min64((int64_t)(end - at), JUMP_REACH));
		double local = after.y - before.y;
		/* In a short series a slope can swallow a step, but not a leap between two neighbours. */
		double leap = fabs(state->logs[at] - state->logs[at - 1]);
		if (leap >= fmax(LEAP_SIGMAS * state->noise, LEAP_THRESHOLDS * state->threshold)) {
			sigmas = fmax(sigmas, STEP_SIGMAS + leap / state->noise);
		}
		if (sigmas > best_sigmas && fabs(expm1(local)) >= state->threshold &&
		    fabs(local) >= JUMP_SIGMAS * state->noise * sqrt(1 / before.count + 1 / after.count)) {
			best = at;
			best_sigmas = sigmas;
			jump = local;
		}
	}
	if (best == 0) {
		struct line level = fit(state, first, end);
		state->slope_sum += level.xy;
		state->slope_weight += level.xx;
		return;
	}
	split(state, first, best);
	array_add(&state->trend->steps, ((struct step){best, expm1(jump)}));
	split(state, best, end);
}

/* The last point cannot be a step yet, but should not wait a night to be seen. */
static bool ends_high(const double *values, size_t count, double threshold) {
	double before[JUMP_REACH];
	size_t used = count > JUMP_REACH ? JUMP_REACH : count - 1;
	if (count < 2) {
		return false;
	}
	memcpy(before, values + count - 1 - used, used * sizeof(*values));
	struct distribution usual = stats_describe(before, used);
	double far = log(usual.max) + fmax(log(usual.max / usual.min) / 2, LEAP_THRESHOLDS * threshold);
	return log(values[count - 1]) > far ||
	       values[count - 1] > 2 * fmax(usual.median, values[count - 2]);
}

void trend_find(struct trend *trend, const double *values, size_t count, double threshold) {
	*trend = (struct trend){.ends_high = ends_high(values, count, threshold)};
	if (count < FEWEST_TREND_POINTS) {
		return;
	}
	SCOPED double *room = xcalloc(3 * (count + 1), sizeof(double));
	struct fit_state state = {room, room + count + 1, room + 2 * (count + 1),
	                          .threshold = threshold, .trend = trend};
	for (size_t i = 1; i < count; i++) {
		state.logs[i - 1] = fabs(log(values[i] / values[i - 1]));
	}
	state.noise = fmax(stats_neighbour_noise(state.logs, count - 1), LEAST_NOISE);
	for (size_t i = 0; i < count; i++) {
		double near[3];
		memcpy(near, values + (i == 0 ? 0 : i + 1 == count ? count - 3 : i - 1), sizeof(near));
		state.logs[i] = log(stats_describe(near, LENGTH(near)).median);
		state.sums[i + 1] = state.sums[i] + state.logs[i];
		state.moments[i + 1] = state.moments[i] + (double)i * state.logs[i];
	}
	split(&state, 0, count);
	double slope = state.slope_sum / state.slope_weight;
	double creep = expm1(slope * (double)(count - 1));
	if (fabs(slope) * sqrt(state.slope_weight) >= CREEP_SIGMAS * state.noise &&
	    fabs(creep) >= threshold) {
		trend->creep = creep;
	}
}
