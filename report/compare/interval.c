#include "report/compare/interval.h"

#include <math.h>

/* One run cannot show how much whole runs differ, so this much is assumed. */
#define ASSUMED_DRIFT 0.05
#define ASSUMED_FREEDOM 30
/* Runs that happen to agree exactly do not make a figure certain. */
#define LEAST_DRIFT 0.002

struct estimate estimate_of_runs(const double *values, size_t count, double single_variance) {
	struct estimate estimate =
	    count > 1
	        ? stats_estimate(values, count)
	        : (struct estimate){values[0], single_variance + pow(ASSUMED_DRIFT * values[0], 2),
	                            ASSUMED_FREEDOM};
	estimate.variance =
	    fmax(estimate.variance, pow(LEAST_DRIFT * estimate.mean, 2) / (double)count);
	return estimate;
}

struct difference difference_of(struct estimate base, struct estimate new, double confidence) {
	double margin = stats_margin(base, new, confidence);
	return (struct difference){base.mean, new.mean, new.mean - base.mean - margin,
	                           new.mean - base.mean + margin};
}

json_t *difference_to_json(struct difference d) {
	return json_pack("{so so so so so so}", "baseMs", json_rounded(d.base), "newMs",
	                 json_rounded(d.new), "changeMs", json_rounded(d.new - d.base), "change",
	                 json_rounded((d.new - d.base) / d.base), "low", json_rounded(d.low / d.base),
	                 "high", json_rounded(d.high / d.base));
}
