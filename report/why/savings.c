#include "report/why/savings.h"

#include <math.h>

#include "report/analyze/stats.h"

#define MOST_COLUMNS (MOST_SELECTORS + 1)
#define FEWEST_ROUNDS 3
#define FEWEST_FACTORS 6
#define RIDGE 1e-9

#define FALSE_NAMES 0.004 /* the chance of any among all candidates, in either direction */
#define LEAST_SHARE 0.02  /* of a frame */
#define PRECISE_OF_ITSELF 0.1
#define PRECISE_OF_FRAME 0.015

/* One round, less its own means. The last column stands for all the factors that are not wanted. */
struct block {
	double x[MOST_TRIALS][MOST_COLUMNS], y[MOST_TRIALS];
};

struct design {
	const uint64_t *ids;
	size_t wanted, columns;
	double inverse[MOST_COLUMNS][MOST_COLUMNS];
	double effects[MOST_COLUMNS];
};

struct saving saving_of(const double *values, size_t count) {
	if (count < FEWEST_ROUNDS) {
		return (struct saving){count > 0 ? (values[0] + values[count - 1]) / 2 : 0, INFINITY, 0};
	}
	struct estimate estimate = stats_estimate(values, count);
	return (struct saving){estimate.mean,
	                       student_margin(estimate.variance, estimate.freedom, WHY_CONFIDENCE),
	                       estimate.freedom};
}

struct saving saving_as_share(const double *values, const double *wholes, size_t count) {
	SCOPED double *shares = xcalloc(count, sizeof(*shares));
	double sum = 0;
	double whole = RIDGE;
	for (size_t i = 0; i < count; i++) {
		sum += values[i];
		whole += wholes[i];
	}
	/* A ratio of sums is as uncertain as what it leaves unexplained. */
	for (size_t i = 0; i < count; i++) {
		shares[i] = (sum + (double)count * (values[i] - sum / whole * wholes[i])) / whole;
	}
	return saving_of(shares, count);
}

bool saving_is_real(struct saving saving, size_t candidates, double frame_ms) {
	if (!(saving.ms > saving.margin) || saving.ms < LEAST_SHARE * frame_ms) {
		return false;
	}
	double widening = student_margin(1, saving.freedom, 1 - FALSE_NAMES / (double)candidates) /
	                  student_margin(1, saving.freedom, WHY_CONFIDENCE);
	return saving.ms > widening * saving.margin;
}

bool saving_is_precise(struct saving saving, double frame_ms) {
	return saving.margin <= fmax(PRECISE_OF_ITSELF * saving.ms, PRECISE_OF_FRAME * frame_ms);
}

static size_t freedom_of(const struct round_list *rounds) {
	return rounds->count > 0 ? rounds->count * (rounds->items[0].count - 1) : 0;
}

size_t savings_capacity(const struct round_list *rounds) {
	return (size_t)min64(max64((int64_t)freedom_of(rounds) / 3, FEWEST_FACTORS), MOST_SELECTORS);
}

static size_t column_of(const struct design *design, uint64_t id) {
	size_t column = 0;
	while (column < design->wanted && design->ids[column] != id) {
		column++;
	}
	return column;
}

static struct block block_of(const struct design *design, const struct round *round) {
	struct block block = {0};
	double means[MOST_COLUMNS] = {0};
	double mean_ms = 0;
	for (size_t i = 0; i < round->factor_count; i++) {
		size_t column = column_of(design, round->factors[i].id);
		for (size_t t = 0; t < round->count; t++) {
			double x = (round->trials[t].left_out >> i & 1) *
			           (column < design->wanted ? 1 : round->factors[i].likely_ms);
			block.x[t][column] += x;
			means[column] += x / (double)round->count;
		}
	}
	for (size_t t = 0; t < round->count; t++) {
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

void savings_fit(struct saving *savings, const uint64_t *ids, size_t count,
                 const struct round_list *rounds) {
	struct design design = {ids, count, .columns = count + 1};
	double variances[MOST_COLUMNS] = {0};
	double taken_part[MOST_COLUMNS] = {0}; /* in so many rounds */
	solve(&design, rounds);
	ARRAY_EACH (round, rounds) {
		add_variances(variances, &design, round);
		for (size_t i = 0; i < round->factor_count; i++) {
			taken_part[column_of(&design, round->factors[i].id)]++;
		}
	}
	double freedom = (double)freedom_of(rounds);
	double left = freedom - (double)design.columns;
	for (size_t i = 0; i < count; i++) {
		/* A large inverse shows a factor that has hardly varied on its own. */
		bool known = taken_part[i] >= FEWEST_ROUNDS && left > 0 && design.inverse[i][i] < 2;
		savings[i] =
		    (struct saving){known ? design.effects[i] : 0, INFINITY, fmin(taken_part[i] - 1, left)};
		if (known) {
			savings[i].margin =
			    student_margin(variances[i] * freedom / left * taken_part[i] / (taken_part[i] - 1),
			                   savings[i].freedom, WHY_CONFIDENCE);
		}
	}
}
