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
/* The median absolute difference of neighbours, for normal noise of deviation 1. */
#define NEIGHBOUR_SPREAD 0.954

struct fit_state {
	double *logs; /* without single outliers */
	double noise, threshold;
	struct trend *trend;
	double slope_sum, slope_weight; /* over the levels between steps */
};

/* Sums about the means, for a straight line through some points. */
struct line {
	double count, x, y, xx, xy;
};

static struct line fit(const double *logs, size_t first, size_t end) {
	struct line line = {.count = (double)(end - first), .x = (double)(first + end - 1) / 2};
	for (size_t i = first; i < end; i++) {
		line.y += logs[i] / line.count;
		line.xx += pow((double)i - line.x, 2);
		line.xy += ((double)i - line.x) * logs[i];
	}
	return line;
}

/* The height of a step at `at`, if both sides share one slope; and that in deviations. */
static double fit_step(const struct fit_state *state, size_t first, size_t at, size_t end,
                       double *sigmas) {
	struct line left = fit(state->logs, first, at);
	struct line right = fit(state->logs, at, end);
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
		struct line before =
		    fit(state->logs, at - (size_t)min64((int64_t)(at - first), JUMP_REACH), at);
		struct line after =
		    fit(state->logs, at, at + (size_t)min64((int64_t)(end - at), JUMP_REACH));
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
		struct line level = fit(state->logs, first, end);
		state->slope_sum += level.xy;
		state->slope_weight += level.xx;
		return;
	}
	split(state, first, best);
	array_add(&state->trend->steps, ((struct step){best, expm1(jump)}));
	split(state, best, end);
}

/* The last point cannot be a step yet, but should not wait a night to be seen. */
static double find_last_jump(const double *values, size_t count, double threshold) {
	double before[JUMP_REACH];
	size_t used = count > JUMP_REACH ? JUMP_REACH : count - 1;
	if (count < 2) {
		return 0;
	}
	memcpy(before, values + count - 1 - used, used * sizeof(*values));
	struct distribution usual = stats_describe(before, used);
	double far = log(usual.max) + fmax(log(usual.max / usual.min) / 2, LEAP_THRESHOLDS * threshold);
	bool jumps = log(values[count - 1]) > far ||
	             values[count - 1] > 2 * fmax(usual.median, values[count - 2]);
	return jumps ? values[count - 1] / usual.median - 1 : 0;
}

void trend_find(struct trend *trend, const double *values, size_t count, double threshold) {
	*trend = (struct trend){.last_jump = find_last_jump(values, count, threshold)};
	if (count < 2 * SHORTEST_LEVEL + 1) {
		return;
	}
	struct fit_state state = {
	    .logs = xcalloc(count, sizeof(double)), .threshold = threshold, .trend = trend};
	for (size_t i = 1; i < count; i++) {
		state.logs[i - 1] = fabs(log(values[i] / values[i - 1]));
	}
	state.noise =
	    fmax(stats_describe(state.logs, count - 1).median / NEIGHBOUR_SPREAD, LEAST_NOISE);
	for (size_t i = 0; i < count; i++) {
		double near[3];
		memcpy(near, values + (i == 0 ? 0 : i + 1 == count ? count - 3 : i - 1), sizeof(near));
		state.logs[i] = log(stats_describe(near, LENGTH(near)).median);
	}
	split(&state, 0, count);
	double slope = state.slope_sum / state.slope_weight;
	double creep = expm1(slope * (double)(count - 1));
	if (fabs(slope) * sqrt(state.slope_weight) >= CREEP_SIGMAS * state.noise &&
	    fabs(creep) >= threshold) {
		trend->creep = creep;
	}
	free(state.logs);
}
