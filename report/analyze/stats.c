#include "report/analyze/stats.h"

#include <stdlib.h>

static int compare(const void *a, const void *b) {
	double left = *(const double *)a;
	double right = *(const double *)b;
	return (left > right) - (left < right);
}

void stats_sort(double *values, size_t count) {
	if (count > 1) {
		qsort(values, count, sizeof(*values), compare);
	}
}

double stats_quantile(const double *sorted, size_t count, double fraction) {
	double rank = fraction * (double)(count - 1);
	size_t below = (size_t)rank;
	size_t above = below + 1 < count ? below + 1 : below;
	return sorted[below] + (sorted[above] - sorted[below]) * (rank - (double)below);
}

static double mean(const double *values, size_t count) {
	double sum = 0;
	for (size_t i = 0; i < count; i++) {
		sum += values[i];
	}
	return sum / (double)count;
}

struct distribution stats_describe(double *values, size_t count) {
	if (count == 0) {
		return (struct distribution){0};
	}
	stats_sort(values, count);
	size_t worst = count >= 100 ? count / 100 : 1;
	return (struct distribution){
	    .count = count,
	    .mean = mean(values, count),
	    .median = stats_quantile(values, count, 0.5),
	    .p95 = stats_quantile(values, count, 0.95),
	    .p99 = stats_quantile(values, count, 0.99),
	    .min = values[0],
	    .max = values[count - 1],
	    .worst_mean = mean(values + count - worst, worst),
	};
}
