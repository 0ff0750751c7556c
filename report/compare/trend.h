#ifndef REPORT_COMPARE_TREND_H
#define REPORT_COMPARE_TREND_H

/* Finds steps and creep in a series of positive figures, despite noise and single bad nights. */

#include "util/array.h"

#define FEWEST_TREND_POINTS 5

struct step {
	size_t at;     /* the first point after it */
	double change; /* 0.1 is 10% slower */
};

struct trend {
	ARRAY(struct step) steps; /* in order */
	double creep;             /* over the whole series, apart from the steps; 0 if there is none */
	bool ends_high;           /* the last point lies far above those before it */
};

/* Changes smaller than `threshold` are not reported. */
void trend_find(struct trend *trend, const double *values, size_t count, double threshold);

#endif
