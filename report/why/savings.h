#ifndef REPORT_WHY_SAVINGS_H
#define REPORT_WHY_SAVINGS_H

/* What leaving something out saves, by least squares over the trials that left out a random third
 * of everything. */

#include "report/why/rounds.h"

#define MOST_FACTORS 24
#define WHY_CONFIDENCE 0.95

/* Milliseconds a frame, and half the width of their interval; INFINITY while there are too few
 * trials. */
struct saving {
	double ms, margin;
};

struct factor {
	uint64_t key;
	double likely_ms;
};

/* How many factors so many rounds can tell apart. */
size_t savings_capacity(const struct round_list *rounds);

/* Finds the savings of the first `wanted` factors. The others only reduce the noise. */
void savings_fit(struct saving *savings, size_t wanted, const struct factor *factors, size_t count,
                 const struct round_list *rounds);

/* Of independent values. */
struct saving saving_of(const double *values, size_t count);

#endif
