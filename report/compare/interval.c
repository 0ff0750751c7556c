#include "report/compare/interval.h"

#include <math.h>

#include "util/memory.h"

/* One run cannot show how much whole runs differ, so this much is assumed. */
#define ASSUMED_DRIFT 0.05
#define ASSUMED_FREEDOM 30
/* Runs that happen to agree exactly do not make a figure certain. */
#define LEAST_DRIFT 0.002
#define WIDEST_MARGIN 7 /* a factor of 1,000, which JSON can still hold */
/* How many pairs a known deviation is worth. One pair cannot show that a title's is larger. */
#define KNOWN_FREEDOM 10
#define LONE_PAIR_FACTOR 2.5
#define LEAST_RATIO 0.001 /* of an interval's low end */

struct logs {
	double plain_mean, mean, squares;
};

static struct logs logs_of(struct sample sample, double small) {
	struct logs logs = {0};
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < sample.count; i++) {
			double value = log(sample.values[i] + small);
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

static struct difference with_margin(struct difference d, double centre, double margin,
                                     struct method method) {
	double scale = d.base + method.small;
	d.low = fmax(scale * expm1(centre - fmin(margin + method.drift.slower, WIDEST_MARGIN)),
	             (LEAST_RATIO - 1) * d.base);
	d.high = fmax(scale * expm1(centre + fmin(margin + method.drift.faster, WIDEST_MARGIN)), d.low);
	return d;
}

/* Look number k gets the part 1 / (k (k + 1)) of the risk, and those parts add up to 1. */
static double margin_of_pairs(double variance, double count, struct method method) {
	double freedom = count - 1 + (method.pair_deviation > 0 ? KNOWN_FREEDOM : 0);
	double risk = (1 - method.confidence) / (method.sequential ? count * (count + 1) : 1);
	return freedom > 0 ? student_margin(variance, freedom, 1 - risk) : INFINITY;
}

/* A model of random effects: pairs differ by what they show inside, and by some more. */
struct difference difference_of_pairs(double base_ms, const struct estimate *ratios, size_t count,
                                      struct method method) {
	double pairs = (double)count;
	double mean = 0;
	double within = 0;
	double between = 0;
	for (size_t i = 0; i < count; i++) {
		mean += ratios[i].mean / pairs;
		within += ratios[i].variance / pairs;
	}
	for (size_t i = 0; count > 1 && i < count; i++) {
		between += pow(ratios[i].mean - mean, 2) / (pairs - 1);
	}
	double known = fmax(method.pair_deviation * (count == 1 ? LONE_PAIR_FACTOR : 1), LEAST_DRIFT);
	double beyond = fmax(between - within, known * known);
	double weights = 0;
	double centre = 0;
	for (size_t i = 0; i < count; i++) {
		weights += 1 / (ratios[i].variance + beyond);
		centre += ratios[i].mean / (ratios[i].variance + beyond);
	}
	centre /= weights;
	struct difference d = {base_ms, fmax((base_ms + method.small) * exp(centre) - method.small, 0),
	                       .deviation = sqrt(pairs / weights)};
	return with_margin(d, centre, margin_of_pairs(1 / weights, pairs, method), method);
}

static struct difference difference_of_twins(struct sample base, struct sample new,
                                             struct method method) {
	SCOPED struct estimate *ratios = xcalloc(new.count, sizeof(*ratios));
	for (size_t i = 0; i < new.count; i++) {
		ratios[i].mean = log((new.values[i] + method.small) / (base.values[i] + method.small));
	}
	struct difference d =
	    difference_of_pairs(logs_of(base, method.small).plain_mean, ratios, new.count, method);
	d.new = logs_of(new, method.small).plain_mean;
	return d;
}

struct difference difference_of(struct sample base, struct sample new, struct method method) {
	double small = method.small = fmax(method.small, 1e-12);
	if (method.paired) {
		return difference_of_twins(base, new, method);
	}
	struct logs before = logs_of(base, small);
	struct logs after = logs_of(new, small);
	double counts[] = {(double)base.count, (double)new.count};
	double least[] = {base.least_variance / pow(before.plain_mean + small, 2),
	                  new.least_variance / pow(after.plain_mean + small, 2)};
	/* Both sides share one variance, so that a side of two runs can borrow from the other. */
	double freedom = counts[0] + counts[1] - 2;
	bool assumes = freedom < 3;
	double variance = fmax((before.squares + after.squares) / fmax(freedom, 1),
	                       pow(assumes ? ASSUMED_DRIFT : LEAST_DRIFT, 2));
	double of_means = 0;
	for (int side = 0; side < 2; side++) {
		of_means += (counts[side] == 1 ? variance + least[side] : fmax(variance, least[side])) /
		            counts[side];
	}
	bool shown = variance > pow(ASSUMED_DRIFT, 2) * 1.001;
	double margin = student_margin(of_means, assumes ? (shown ? 3 : ASSUMED_FREEDOM) : freedom,
	                               method.confidence);
	return with_margin(
	    (struct difference){before.plain_mean, after.plain_mean, .deviation = sqrt(variance)},
	    after.mean - before.mean, margin, method);
}

size_t difference_runs_needed(struct difference d, double distance, struct method method) {
	size_t count = 3;
	for (; count < MOST_RUNS; count += count / 8 + 1) {
		double runs = (double)count;
		double margin = method.paired ? margin_of_pairs(1 / runs, runs, method)
		                              : student_margin(2 / runs, 2 * runs - 2, method.confidence);
		if (margin * d.deviation <= distance) {
			break;
		}
	}
	return count < MOST_RUNS ? count : MOST_RUNS;
}
