#ifndef REPORT_COMPARE_STRETCH_H
#define REPORT_COMPARE_STRETCH_H

/* Finds a stretch of a demo that has become slower than the rest of it. */

#include "report/compare/run.h"

struct stretch {
	enum metric metric;
	uint64_t first, last;           /* frames of the first new run */
	double change, low, high, rest; /* fractions; the last is the change of the other frames */
	bool is_found;
	bool is_certain; /* several runs show it, or the calls do */
};

/* Every new run must show it against every base run, or with `paired` against its own. */
struct stretch stretch_find(const struct run_list *base, const struct run_list *new,
                            enum metric metric, double threshold, bool paired);

#endif
