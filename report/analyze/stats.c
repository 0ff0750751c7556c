#include "report/analyze/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/scope.h"

#define MANY_VALUES 100
#define INTEGRATION_STEPS 4000
/* The median absolute difference of neighbours, for normal noise of deviation 1. */
#define NEIGHBOUR_SPREAD 0.954

static int compare(const void *a, const void *b) {
	return ORDER(*(const double *)a, *(const double *)b);
}

/* Of a double's bits, changed so that they are in the order of the values. */
static size_t byte_at(const char *values, size_t i, int shift) {
	uint64_t bits;
	memcpy(&bits, values + 8 * i, 8);
	return (bits >> 63 ? ~bits : bits | UINT64_C(1) << 63) >> shift & 255;
}

/* For the frames of a long run, on which qsort() would take a fifth of a command's time. */
static void sort_by_bytes(double *values, size_t count) {
	SCOPED uint64_t *spare = xcalloc(count, sizeof(*spare));
	char *from = (char *)values;
	char *to = (char *)spare;
	for (int shift = 0; shift < 64; shift += 8) {
		size_t ends[257] = {0};
		for (size_t i = 0; i < count; i++) {
			ends[byte_at(from, i, shift) + 1]++;
		}
		if (ends[byte_at(from, 0, shift) + 1] == count) {
			continue;
		}
		for (size_t byte = 0; byte < 256; byte++) {
			ends[byte + 1] += ends[byte];
		}
		for (size_t i = 0; i < count; i++) {
			memcpy(to + 8 * ends[byte_at(from, i, shift)]++, from + 8 * i, 8);
		}
		char *sorted = to;
		to = from;
		from = sorted;
	}
	memmove(values, from, count * sizeof(*values));
}

static double quantile(const double *sorted, size_t count, double fraction) {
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
	if (count < MANY_VALUES) {
		qsort(values, count, sizeof(*values), compare);
	} else {
		sort_by_bytes(values, count);
	}
	size_t worst = count >= 100 ? count / 100 : 1;
	return (struct distribution){
	    .count = count,
	    .mean = mean(values, count),
	    .p25 = quantile(values, count, 0.25),
	    .median = quantile(values, count, 0.5),
	    .p75 = quantile(values, count, 0.75),
	    .p95 = quantile(values, count, 0.95),
	    .p99 = quantile(values, count, 0.99),
	    .min = values[0],
	    .max = values[count - 1],
	    .worst_mean = mean(values + count - worst, worst),
	};
}

double stats_neighbour_noise(double *steps, size_t count) {
	return stats_describe(steps, count).median / NEIGHBOUR_SPREAD;
}

struct estimate stats_estimate(const double *values, size_t count) {
	struct estimate estimate = {.mean = mean(values, count), .freedom = (double)count - 1};
	for (size_t i = 0; i < count; i++) {
		estimate.variance += pow(values[i] - estimate.mean, 2) / estimate.freedom / (double)count;
	}
	return estimate;
}

/* With t = sqrt(freedom) tan(a), Student's density is cos(a)^(freedom - 1) on a finite range. */
static double student_quantile(double freedom, double confidence) {
	double step = M_PI / 2 / INTEGRATION_STEPS;
	double left =
	    confidence * sqrt(M_PI) / 2 * exp(lgamma(freedom / 2) - lgamma((freedom + 1) / 2));
	for (int i = 0; i < INTEGRATION_STEPS; i++) {
		double area = pow(cos((i + 0.5) * step), freedom - 1) * step;
		if (area >= left) {
			return sqrt(freedom) * tan((i + left / area) * step);
		}
		left -= area;
	}
	return INFINITY;
}

double stats_margin(struct estimate a, struct estimate b, double confidence) {
	double variance = a.variance + b.variance;
	if (variance == 0) {
		return 0;
	}
	double freedom = variance * variance /
	                 (a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom);
	return student_quantile(freedom, confidence) * sqrt(variance);
}

double student_margin(double variance, double freedom, double confidence) {
	return stats_margin((struct estimate){0, variance, freedom}, (struct estimate){0, 0, 1},
	                    confidence);
}
