#ifndef REPORT_COMPARE_DIFF_H
#define REPORT_COMPARE_DIFF_H

/* Compares two lists of digests. docs/nightly.md gives the rules and the result's keys. */

#include "report/compare/digest.h"

#define DEFAULT_THRESHOLD 5
#define CONFIDENCE 0.995

struct diff_options {
	double threshold;            /* a fraction */
	double limits[METRIC_COUNT]; /* milliseconds; 0 for none */
};

/* Adds why these runs cannot be compared. Returns false if they can. */
bool diff_add_conflict(struct buffer *out, const json_t *base, const json_t *new);

/* NULL when memory is short. */
json_t *diff_runs(const json_t *base, const json_t *new, const struct diff_options *options);

/* The rest is shared by diff.c and culprits.c. */

/* New less base, in milliseconds, with its confidence interval. */
struct difference {
	double base, new, low, high;
};

/* A single run is given `single_variance`, plus an allowance for drift of the machine. */
struct estimate estimate_of_runs(const double *values, size_t count, double single_variance);
struct difference difference_of(struct estimate base, struct estimate new, double confidence);
json_t *difference_to_json(struct difference difference);

/* The items of each key that changed most. Sets `*standout` to the name of a program that has
 * clearly grown against the other programs by enough to pass the threshold, else NULL. */
json_t *culprits_find(const json_t *base, const json_t *new, double threshold,
                      const char **standout);

#endif
