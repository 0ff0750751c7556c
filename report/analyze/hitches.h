#ifndef REPORT_ANALYZE_HITCHES_H
#define REPORT_ANALYZE_HITCHES_H

/* Where the time went by which one frame exceeds its neighbours. */

#include "report/analyze/neighbours.h"
#include "report/analyze/stacks.h"

/* The rows' kinds of stall come first. */
enum {
	CAUSE_GPU = ROW_STALLS,
	CAUSE_SWAP,
	CAUSE_CPU,
	CAUSE_SLEEP,
	CAUSE_PREEMPTED,
	CAUSE_RESTART,
	CAUSE_COUNT
};

struct hitch_part {
	int cause;
	const char *call; /* the entry point to blame, or NULL */
	int64_t ns;
};

struct hitch {
	const struct frame_row *row;
	const struct frame_row *gpu_row; /* where the GPU did the work; may be a little earlier */
	struct frame_row *kept_rows;     /* NULL, or its own copies of those two */
	int64_t usual_ns;
	struct blame blame;                   /* where there are stacks */
	struct hitch_part parts[CAUSE_COUNT]; /* the largest first; they add up to the excess */
};

static inline int64_t hitch_excess_ns(const struct hitch *hitch) {
	return hitch->row->frame_ns - hitch->usual_ns;
}

struct hitch hitch_diagnose(const struct neighbours *neighbours, int64_t usual_ns);

const char *hitch_cause_name(int cause);

#endif
