#ifndef REPORT_ANALYZE_ESTIMATOR_H
#define REPORT_ANALYZE_ESTIMATOR_H

/* Shares out the GPU time that no clean event of a single item shows.
 *
 * An item's part is its counted calls times the time a call took in its timed runs. The parts have
 * errors of their own, and two in common: what timing adds to a run, and how much slower work is
 * alone than among other work. Each part is then corrected, in proportion to its covariance with
 * their sum, until they add up to the measured total. */

#include "report/analyze/busy.h"
#include "report/analyze/item_totals.h"

/* One category's. */
struct fit {
	bool by_item;         /* mixed events are shared out; else they are items like any other */
	struct estimated sum; /* over the items */
	double cost_variance; /* of what timing adds to a run */
};

/* What timing adds to an event: on a GPU the time of an empty one, and in software a little less
 * than the cheapest item measures. */
double estimator_event_cost(const struct item_totals *totals);

/* The time of an item's clean events. */
double item_stats_clean_ns(const struct item_stats *stats, struct timing_cost cost);

/* Fills `estimated` in each item, after item_totals_close(). */
void estimator_run(struct item_totals *totals, const struct busy_time *busy,
                   struct timing_cost cost, struct fit fits[CATEGORY_COUNT]);

void estimated_add(struct estimated *sum, const struct estimated *part);

/* The variance of a sum of items' estimates, given that all of them add up to the total. */
double fit_variance(const struct fit *fit, const struct estimated *part);

#endif
