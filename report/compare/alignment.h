#ifndef REPORT_COMPARE_ALIGNMENT_H
#define REPORT_COMPARE_ALIGNMENT_H

/* Compares two runs that draw the same frames, each frame with its twin. */

#include "report/compare/run.h"

#define FEWEST_TWINS 8

struct twins {
	const struct run_frame *base, *new;
};

/* It points into the runs. */
NAMED_ARRAY(alignment, struct twins);

/* Adds the frames that both have. Returns whether those are enough to go by. */
bool alignment_init(struct alignment *alignment, const struct run *base, const struct run *new);

/* Over the twins from `first` to before `end` that both have the metric. */
struct sums {
	double base, new, frames;
};

struct sums alignment_sums(const struct alignment *alignment, int metric, size_t first, size_t end);

/* The logarithm of new over base, and its variance. `small` is as in struct method. NAN if no twins
 * have the metric. */
struct estimate alignment_ratio(const struct alignment *alignment, int metric, double small);

/* The milliseconds a frame by which an item has grown, from its timed calls on both sides. Growth
 * to more than twice the time comes out too small. */
struct estimate alignment_item_growth(const struct alignment *alignment,
                                      const struct run_item *base, const struct run_item *new);

#endif
