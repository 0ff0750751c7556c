#include "report/why/savings.h"

#include <math.h>

#include "report/analyze/stats.h"

#define MOST_COLUMNS (MOST_FACTORS + 1)
#define FEWEST_ROUNDS 3
#define RIDGE 1e-9

/* One round, less its own means. The last column stands for all the factors that are not wanted. */
struct block {
	double x[MOST_TRIALS][MOST_COLUMNS], y[MOST_TRIALS];
};

struct design {
	const struct factor *factors;
	size_t wanted, count, columns;
	double inverse[MOST_COLUMNS][MOST_COLUMNS];
	double effects[MOST_COLUMNS];
};

struct saving saving_of(const double *values, size_t count) {
	if (count < FEWEST_ROUNDS) {
		return (struct saving){count > 0 ? (values[0] + values[count - 1]) / 2 : 0, INFINITY};
	}
	struct estimate estimate = stats_estimate(values, count);
	return (struct saving){estimate.mean,
	                       student_margin(estimate.variance, estimate.freedom, WHY_CONFIDENCE)};
}

static size_t freedom_of(const struct round_list *rounds) {
	return rounds->count > 0 ? rounds->count * (rounds->items[0].count - 1) : 0;
}

size_t savings_capacity(const struct round_list *rounds) {
	return (size_t)min64((int64_t)freedom_of(rounds) / 3, MOST_FACTORS);
}

static struct block block_of(const struct design *design, const struct round *round) {
	struct block block = {0};
	double means[MOST_COLUMNS] = {0};
	double mean_ms = 0;
	for (size_t t = 0; t < round->count; t++) {
		for (size_t i = 0; i < design->count; i++) {
			bool own = i < design->wanted;
			double x = trial_leaves_out(round->trials[t].seed, design->factors[i].key) *
			           (own ? 1 : design->factors[i].likely_ms);
			block.x[t][own ? i : design->wanted] += x;
			means[own ? i : design->wanted] += x / (double)round->count;
		}
		mean_ms += round->trials[t].ms / (double)round->count;
	}
	for (size_t t = 0; t < round->count; t++) {
		block.y[t] = mean_ms - round->trials[t].ms;
		for (size_t i = 0; i < design->columns; i++) {
			block.x[t][i] -= means[i];
		}
	}
	return block;
}

/* In place, by Gauss and Jordan. The matrix is positive definite, so it needs no pivoting. */
static void invert(double matrix[MOST_COLUMNS][MOST_COLUMNS], size_t size) {
	for (size_t k = 0; k < size; k++) {
		double pivot = matrix[k][k];
		matrix[k][k] = 1;
		for (size_t j = 0; j < size; j++) {
			matrix[k][j] /= pivot;
		}
		for (size_t i = 0; i < size; i++) {
			double factor = i != k ? matrix[i][k] : 0;
			matrix[i][k] -= factor;
			for (size_t j = 0; j < size; j++) {
				matrix[i][j] -= factor * matrix[k][j];
			}
		}
	}
}

static double dot(const double *a, const double *b, size_t count) {
	double sum = 0;
	for (size_t i = 0; i < count; i++) {
		sum += a[i] * b[i];
	}
	return sum;
}

static void solve(struct design *design, const struct round_list *rounds) {
	double moments[MOST_COLUMNS] = {0};
	for (size_t r = 0; r < rounds->count; r++) {
		struct block block = block_of(design, &rounds->items[r]);
		for (size_t t = 0; t < rounds->items[r].count; t++) {
			for (size_t i = 0; i < design->columns; i++) {
				moments[i] += block.x[t][i] * block.y[t];
				for (size_t j = 0; j < design->columns; j++) {
					design->inverse[i][j] += block.x[t][i] * block.x[t][j] + (i == j ? RIDGE : 0);
				}
			}
		}
	}
	invert(design->inverse, design->columns);
	for (size_t i = 0; i < design->columns; i++) {
		design->effects[i] = dot(design->inverse[i], moments, design->columns);
	}
}

/* Each round counts as one observation of the errors, since its noise has a size of its own. */
static void add_variances(double *variances, const struct design *design,
                          const struct round *round) {
	struct block block = block_of(design, round);
	double scores[MOST_COLUMNS] = {0};
	for (size_t t = 0; t < round->count; t++) {
		double error = block.y[t] - dot(block.x[t], design->effects, design->columns);
		for (size_t i = 0; i < design->columns; i++) {
			scores[i] += block.x[t][i] * error;
		}
	}
	for (size_t i = 0; i < design->columns; i++) {
		variances[i] += pow(dot(design->inverse[i], scores, design->columns), 2);
	}
}

void savings_fit(struct saving *savings, size_t wanted, const struct factor *factors, size_t count,
                 const struct round_list *rounds) {
	struct design design = {factors, wanted, count, .columns = wanted + (count > wanted)};
	double variances[MOST_COLUMNS] = {0};
	solve(&design, rounds);
	for (size_t r = 0; r < rounds->count; r++) {
		add_variances(variances, &design, &rounds->items[r]);
	}
	double freedom = (double)freedom_of(rounds);
	double left = freedom - (double)design.columns;
	double groups = (double)rounds->count;
	for (size_t i = 0; i < wanted; i++) {
		/* A large inverse shows a factor that has hardly varied. */
		bool known = rounds->count >= FEWEST_ROUNDS && left > 0 && design.inverse[i][i] < 2;
		savings[i] = (struct saving){known ? design.effects[i] : 0, INFINITY};
		if (known) {
			savings[i].margin =
			    student_margin(variances[i] * freedom / left * groups / (groups - 1),
			                   fmin(groups - 1, left), WHY_CONFIDENCE);
		}
	}
}
