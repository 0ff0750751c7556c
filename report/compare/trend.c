#include "report/compare/trend.h"

#include <math.h>

#include "report/analyze/stats.h"

#define SHORTEST_LEVEL 2 /* one night is an outlier; two are a step */
#define JUMP_REACH 7
#define STEP_SIGMAS 5
#define JUMP_SIGMAS 3
#define CREEP_SIGMAS 5
#define LEAST_NOISE 0.002
/* The median absolute difference of neighbours, for normal noise of deviation 1. */
#define NEIGHBOUR_SPREAD 0.954

struct series {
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
static double fit_step(const struct series *series, size_t first, size_t at, size_t end,
                       double *sigmas) {
	struct line left = fit(series->logs, first, at);
	struct line right = fit(series->logs, at, end);
	double spread = left.xx + right.xx;
	double height = right.y - left.y - (left.xy + right.xy) / spread * (right.x - left.x);
	*sigmas = fabs(height) / (series->noise * sqrt(1 / left.count + 1 / right.count +
	                                               pow(right.x - left.x, 2) / spread));
	return height;
}

static bool split(struct series *series, size_t first, size_t end) {
	size_t best = 0;
	double best_sigmas = STEP_SIGMAS;
	double jump = 0;
	for (size_t at = first + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= end; at++) {
		double sigmas;
		fit_step(series, first, at, end, &sigmas);
		/* A bend fits a step too, but only a step shows between its neighbours. */
		struct line before =
		    fit(series->logs, at - (size_t)min64((int64_t)(at - first), JUMP_REACH), at);
		struct line after =
		    fit(series->logs, at, at + (size_t)min64((int64_t)(end - at), JUMP_REACH));
		double local = after.y - before.y;
		if (sigmas > best_sigmas && fabs(expm1(local)) >= series->threshold &&
		    fabs(local) >= JUMP_SIGMAS * series->noise * sqrt(1 / before.count + 1 / after.count)) {
			best = at;
			best_sigmas = sigmas;
			jump = local;
		}
	}
	if (best == 0) {
		struct line level = fit(series->logs, first, end);
		series->slope_sum += level.xy;
		series->slope_weight += level.xx;
		return true;
	}
	struct step *step = split(series, first, best) ? array_push(&series->trend->steps) : NULL;
	if (step != NULL) {
		*step = (struct step){best, expm1(jump)};
	}
	return step != NULL && split(series, best, end);
}

bool trend_find(struct trend *trend, const double *values, size_t count, double threshold) {
	*trend = (struct trend){0};
	if (count < 2 * SHORTEST_LEVEL + 1) {
		return true;
	}
	struct series series = {
	    .logs = calloc(count, sizeof(double)), .threshold = threshold, .trend = trend};
	if (series.logs == NULL) {
		return false;
	}
	for (size_t i = 1; i < count; i++) {
		series.logs[i - 1] = fabs(log(values[i] / values[i - 1]));
	}
	series.noise =
	    fmax(stats_describe(series.logs, count - 1).median / NEIGHBOUR_SPREAD, LEAST_NOISE);
	for (size_t i = 0; i < count; i++) {
		double near[3];
		memcpy(near, values + (i == 0 ? 0 : i + 1 == count ? count - 3 : i - 1), sizeof(near));
		series.logs[i] = log(stats_describe(near, LENGTH(near)).median);
	}
	bool ok = split(&series, 0, count);
	double slope = series.slope_sum / series.slope_weight;
	double creep = expm1(slope * (double)(count - 1));
	if (fabs(slope) * sqrt(series.slope_weight) >= CREEP_SIGMAS * series.noise &&
	    fabs(creep) >= threshold) {
		trend->creep = creep;
	}
	free(series.logs);
	return ok;
}
