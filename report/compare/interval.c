#include "report/compare/interval.h"

#include <math.h>

/* One run cannot show how much whole runs differ, so this much is assumed. */
#define ASSUMED_DRIFT 0.05
#define ASSUMED_FREEDOM 30
/* Runs that happen to agree exactly do not make a figure certain. */
#define LEAST_DRIFT 0.002
#define WIDEST_MARGIN 7 /* a factor of 1,000, which JSON can still hold */
/* The prior of the sequential test expects changes of about four deviations. */
#define PRIOR_PRECISION 0.05

struct logs {
	double plain_mean, mean, squares;
};

/* With `less`, of the ratios of the two. */
static struct logs logs_of(struct sample sample, const double *less, double small) {
	struct logs logs = {0};
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < sample.count; i++) {
			double value =
			    log(sample.values[i] + small) - (less != NULL ? log(less[i] + small) : 0);
			if (pass == 0) {
				logs.plain_mean += sample.values[i] / (double)sample.count;
				logs.mean += value / (double)sample.count;
			} else {
				logs.squares += pow(value - logs.mean, 2);
			}
		}
	}
	return logs;
}

/* Half the width of Lai's confidence sequence for a mean with unknown variance, in the form that
 * mixes over effect sizes with a normal prior; as a multiple of the values' deviation. */
static double sequential_margin(double count, double confidence) {
	double sum = count + PRIOR_PRECISION;
	double root = pow(pow(1 - confidence, 2) * PRIOR_PRECISION / sum, 1 / count);
	double room = root * sum - PRIOR_PRECISION;
	return room > 0 ? sqrt((1 - root) * sum / room) : INFINITY;
}

struct difference difference_of(struct sample base, struct sample new, struct method method) {
	double small = fmax(method.small, 1e-12);
	struct logs before = logs_of(base, NULL, small);
	struct logs after = logs_of(new, NULL, small);
	double counts[] = {(double)base.count, (double)new.count};
	double least[] = {base.least_variance / pow(before.plain_mean + small, 2),
	                  new.least_variance / pow(after.plain_mean + small, 2)};
	double variance;
	double margin;
	if (method.paired) {
		variance = fmax(logs_of(new, base.values, small).squares / counts[1], pow(LEAST_DRIFT, 2));
		margin = method.sequential || new.count < 2
		             ? sqrt(variance) * sequential_margin(counts[1], method.confidence)
		             : student_margin(variance / (counts[1] - 1), counts[1] - 1, method.confidence);
	} else {
		/* Both sides share one variance, so that a side of two runs can borrow from the other. */
		double freedom = counts[0] + counts[1] - 2;
		bool assumes = freedom < 3;
		variance = fmax((before.squares + after.squares) / fmax(freedom, 1),
		                pow(assumes ? ASSUMED_DRIFT : LEAST_DRIFT, 2));
		double of_means = 0;
		for (int side = 0; side < 2; side++) {
			of_means += (counts[side] == 1 ? variance + least[side] : fmax(variance, least[side])) /
			            counts[side];
		}
		bool shown = variance > pow(ASSUMED_DRIFT, 2) * 1.001;
		margin = student_margin(of_means, assumes ? (shown ? 3 : ASSUMED_FREEDOM) : freedom,
		                        method.confidence);
	}
	margin = fmin(margin, WIDEST_MARGIN);
	double centre = after.mean - before.mean;
	double scale = before.plain_mean + small;
	return (struct difference){before.plain_mean, after.plain_mean, scale * expm1(centre - margin),
	                           scale * expm1(centre + margin), sqrt(variance)};
}

size_t difference_runs_needed(struct difference d, double distance, struct method method) {
	size_t count = 3;
	for (; count < MOST_RUNS; count += count / 8 + 1) {
		double runs = (double)count;
		double margin = method.paired ? sequential_margin(runs, method.confidence)
		                              : student_margin(2 / runs, 2 * runs - 2, method.confidence);
		if (margin * d.deviation <= distance) {
			break;
		}
	}
	return count < MOST_RUNS ? count : MOST_RUNS;
}
