#ifndef REPORT_WHY_SAVINGS_H
#define REPORT_WHY_SAVINGS_H

/* What leaving something out saves, by least squares over rounds that each leave out several
 * things. */

#include "report/why/rounds.h"

#define WHY_CONFIDENCE 0.95

/* Milliseconds a frame, and half the width of their interval; INFINITY while there are too few
 * trials. */
struct saving {
	double ms, margin;
	double freedom; /* the degrees of it behind the margin */
};

/* How many factors so many rounds can tell apart. */
size_t savings_capacity(const struct round_list *rounds);

/* Finds the savings of the factors with these ids. Any others only reduce the noise. */
void savings_fit(struct saving *savings, const uint64_t *ids, size_t count,
                 const struct round_list *rounds);

/* Of independent values. */
struct saving saving_of(const double *values, size_t count);

/* The same, but in place of milliseconds, the part that they are of the sum of `wholes`. */
struct saving saving_as_share(const double *values, const double *wholes, size_t count);

/* Whether a saving is worth naming: it matters in such a frame, and the best of so many candidates
 * would hardly look as good by chance. */
bool saving_is_real(struct saving saving, size_t candidates, double frame_ms);

/* Whether more trials would change little. */
bool saving_is_precise(struct saving saving, double frame_ms);

#endif
