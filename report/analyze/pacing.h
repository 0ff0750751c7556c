#ifndef REPORT_ANALYZE_PACING_H
#define REPORT_ANALYZE_PACING_H

/* What limits the frames, and which of them were slow. */

#include "report/analyze/bound.h"
#include "report/analyze/hitches.h"
#include "util/array.h"

struct pacing {
	uint64_t bound_frames[BOUND_COUNT];
	ARRAY(struct hitch) hitches; /* the worst first */
};

/* Sets `hitch` in the rows, which must outlive `pacing`. The list is as rows_by_context() gives it,
 * and is used up. */
void pacing_analyse(struct pacing *pacing, struct frame_row **rows, size_t count,
                    const struct cpu_profile *cpu);

#endif
