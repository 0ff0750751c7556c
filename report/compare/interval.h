#ifndef REPORT_COMPARE_INTERVAL_H
#define REPORT_COMPARE_INTERVAL_H

/* The change in one figure between two sets of runs. */

#include "report/analyze/stats.h"
#include "report/json/value.h"

#define CONFIDENCE 0.995

/* New less base, in milliseconds, with its confidence interval. */
struct difference {
	double base, new, low, high;
};

/* A single run is given `single_variance`, plus an allowance for drift of the machine. */
struct estimate estimate_of_runs(const double *values, size_t count, double single_variance);
struct difference difference_of(struct estimate base, struct estimate new, double confidence);
json_t *difference_to_json(struct difference difference);

#endif
