#ifndef REPORT_ANALYZE_BUSY_H
#define REPORT_ANALYZE_BUSY_H

/* Turns what the events measured into the time for which the GPU worked.
 *
 * A row in which the GPU may have waited for the program takes its time from the flushed rows
 * around it, which were picked by chance, within the bounds that its own stamps give. */

#include "report/analyze/rows.h"

/* What timing adds to an event, and which events it is taken off. */
struct timing_cost {
	double event_ns;
	bool everywhere; /* else only off flushed ones */
};

/* Sums over all rows. */
struct busy_time {
	double category_ns[CATEGORY_COUNT], total_ns;
	double low_ns, high_ns; /* the 95% interval of the total */
	bool at_most;           /* a part that matters is only an upper bound */
	bool any_flushed;
	struct timing_cost cost;
	struct busy_errors {
		double taken_off_ns, flushed_ns, unknown_ns;
		double interpolated;
		double steps, step_squares; /* from one flushed row to the next */
	} errors;
};

/* Corrects the rows, which are as rows_by_context() gives them, and adds them. */
void busy_time_add(struct busy_time *busy, struct frame_row *const *rows, size_t count,
                   struct timing_cost cost);

#endif
