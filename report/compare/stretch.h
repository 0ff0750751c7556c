#ifndef REPORT_COMPARE_STRETCH_H
#define REPORT_COMPARE_STRETCH_H

/* Chooses the frames of each run that a comparison looks at. */

#include "report/analyze/summary.h"
#include "report/format/read/reader.h"

struct surveyed_frame {
	int64_t start_ns, end_ns;
	uint64_t calls;
};

/* A first look at a run. All zero is empty. */
struct survey {
	ARRAY(struct surveyed_frame) frames; /* by number; all zero where there is none */
	uint64_t count, first, end;          /* of its lines; and the range of their numbers */
	uint64_t warm_up_end;                /* the first frame after the first seconds, or 0 */
	int64_t start_ns, end_ns;
	bool in_software; /* no frame left work for the next */
	bool timed_out;   /* set by its user: a time limit ended it */
};

/* Returns false when memory is short. */
bool survey_add(struct survey *survey, const struct frame *frame);
void survey_finish(struct survey *survey);

/* Leaves out the first two seconds, but at most a fifth of the frames; and menus and loading. */
struct skip stretch_of_run(const struct survey *survey);

/* If frame N shows the same in all runs, as in a timedemo, sets the stretch that they share, and
 * returns true. With `exact_counts`, its ends are those of tallies. */
bool stretch_in_common(const struct survey *surveys, size_t base_count, size_t count,
                       bool exact_counts, struct skip *skip);

#endif
