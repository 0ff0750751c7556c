#ifndef REPORT_ANALYZE_PACING_H
#define REPORT_ANALYZE_PACING_H

/* What limits the frames, and which of them were slow. */

#include "report/analyze/bound.h"
#include "report/analyze/hitches.h"
#include "util/array.h"

struct pacing {
	uint64_t bound_frames[BOUND_COUNT];
	ARRAY(struct hitch) hitches; /* the worst first, once it is closed */
	size_t hitch_count;          /* with those that were not kept */
};

/* Sets `hitch` and `bound` in the rows, which must outlive `pacing` unless pacing_keep_worst()
 * follows. The list is as rows_by_context() gives it, and is used up. */
void pacing_analyse(struct pacing *pacing, struct frame_row **rows, size_t count,
                    const struct cpu_profile *cpu);
void pacing_keep_worst(struct pacing *pacing, size_t most);
void pacing_close(struct pacing *pacing);
void pacing_finish(struct pacing *pacing);

#endif
