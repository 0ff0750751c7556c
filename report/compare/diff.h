#ifndef REPORT_COMPARE_DIFF_H
#define REPORT_COMPARE_DIFF_H

/* Compares two lists of digests. docs/nightly.md gives the rules and the result's keys. */

#include "report/compare/digest.h"

#define DEFAULT_THRESHOLD 0.05

struct diff_options {
	double threshold;            /* a fraction */
	double limits[METRIC_COUNT]; /* milliseconds; 0 for none */
};

/* NULL when memory is short. */
json_t *diff_runs(const json_t *base, const json_t *new, const struct diff_options *options);

#endif
