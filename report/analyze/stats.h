#ifndef REPORT_ANALYZE_STATS_H
#define REPORT_ANALYZE_STATS_H

#include "util/common.h"

/* All zero for no values. Percentiles interpolate between neighbouring ranks. */
struct distribution {
	size_t count;
	double mean, p25, median, p75, p95, p99, min, max;
	double worst_mean; /* of the largest 1% of the values, and at least one */
};

/* A mean, the variance of that mean, and the degrees of freedom behind the variance. */
struct estimate {
	double mean, variance, freedom;
};

/* Needs at least two independent values. */
struct estimate stats_estimate(const double *values, size_t count);

/* Half the width of Welch's confidence interval for the difference of two estimates. */
double stats_margin(struct estimate a, struct estimate b, double confidence);

/* The same for one estimate. */
double student_margin(double variance, double freedom, double confidence);

/* The deviation of normal noise, from the sizes of the steps between neighbours. Sorts those. */
double stats_neighbour_noise(double *steps, size_t count);

/* Sorts the values. */
struct distribution stats_describe(double *values, size_t count);

#endif
