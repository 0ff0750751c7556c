#ifndef REPORT_ANALYZE_ESTIMATOR_H
#define REPORT_ANALYZE_ESTIMATOR_H

/* The time of the calls that were not timed alone: a ratio estimator with inverse-probability
 * weights. docs/measuring.md has the method, and `bench/run truth` checks it. */

#include "report/analyze/busy.h"
#include "report/analyze/item_totals.h"

/* Of some items in one category. */
struct share {
	double known_ns;
	double ns, runs;           /* the estimate for the other calls, and the runs that those make */
	double variance;           /* of the whole */
	double unseen;             /* calls that nothing is known of */
	double at_most_ns;         /* of calls of which only a limit is known */
	double below_ns, above_ns; /* the 95% interval as distances, once it is settled */
	double lasting_ns;         /* the part of those that no longer run would shrink */
};

/* What timing adds to an event, in a run that times every call. */
double estimator_event_cost(const struct item_totals *totals);

/* `part` is one of the item's two. */
struct share estimator_share(const struct item_totals *totals, const struct item_stats *stats,
                             const struct item_part *part, const struct busy_time *busy);
void share_add(struct share *sum, struct share more, double factor);

/* Takes off the cost of timing, and finds the intervals. Returns the time that is unexplained. */
double estimator_settle(struct share *shares, size_t count, const struct item_totals *totals,
                        const struct busy_time *busy, size_t category);

#endif
