#ifndef REPORT_ANALYZE_STATS_H
#define REPORT_ANALYZE_STATS_H

#include "util/common.h"

/* All zero for no values. Percentiles interpolate between neighbouring ranks. */
struct distribution {
	size_t count;
	double mean, median, p95, p99, min, max;
	double worst_mean; /* of the largest 1% of the values, and at least one */
};

void stats_sort(double *values, size_t count);
double stats_quantile(const double *sorted, size_t count, double fraction);

/* Sorts the values. */
struct distribution stats_describe(double *values, size_t count);

#endif
