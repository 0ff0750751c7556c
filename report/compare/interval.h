#ifndef REPORT_COMPARE_INTERVAL_H
#define REPORT_COMPARE_INTERVAL_H

/* The change in one figure between two sets of runs. Runs differ by factors, so this works on
 * logarithms. */

#include "report/analyze/stats.h"

#define CONFIDENCE 0.995
#define PAIRED_CONFIDENCE 0.95 /* for all looks together */

#define MOST_RUNS 1000 /* that are ever advised; it stands for any more */

/* New less base, in milliseconds, with its confidence interval. */
struct difference {
	double base, new, low, high;
	double deviation; /* of one run's logarithm, or one pair's */
};

/* One value for each run. */
struct sample {
	const double *values;
	size_t count;
	double least_variance; /* of a value, from what is known of the inside of its run */
};

/* How many times slower, and faster, the machine alone may have made the new side. */
struct drift {
	double slower, faster; /* logarithms */
};

struct method {
	double confidence;
	double small; /* values far below this are as good as 0 */
	struct drift drift;

	/* For runs that were recorded in pairs. */
	bool paired;
	bool sequential; /* it must stay valid however often it is looked at while pairs are added */
	double pair_deviation; /* by which pairs are known to differ; 0 if only they can show that */
};

struct difference difference_of(struct sample base, struct sample new, struct method method);

/* `ratios` has the logarithm for each pair, with its variance inside that pair. */
struct difference difference_of_pairs(double base_ms, const struct estimate *ratios, size_t count,
                                      struct method method);

/* The runs a side, or pairs, with which an interval would reach no further than `distance`, a
 * logarithm. */
size_t difference_runs_needed(struct difference d, double distance, struct method method);

#endif
