#ifndef REPORT_ANALYZE_BOUND_H
#define REPORT_ANALYZE_BOUND_H

/* Decides the verdict: what limits the frames. docs/analysis.md gives the rules. */

#include "report/analyze/neighbours.h"

enum bound { BOUND_CPU, BOUND_GPU, BOUND_VSYNC, BOUND_CAPPED, BOUND_PRESENT, BOUND_COUNT };

extern const char *const bound_names[BOUND_COUNT];

/* How a stretch of frames keeps time. One frame alone cannot show that. */
struct rhythm {
	bool follows_clock;  /* a late frame is made up for, so errors do not add up */
	bool ends_on_clock;  /* and it is the swap that waits for that clock */
	bool evens_out_work; /* the frames are steadier than their parts */
};

#define RHYTHM_FRAMES 128

/* Of the stretch that begins at `at`, in the shown frames of one context. */
struct rhythm rhythm_of(struct frame_row *const *rows, size_t count, size_t at);

/* `usual_ns` is the neighbours' frame time. */
enum bound bound_of(const struct neighbours *neighbours, int64_t usual_ns, struct rhythm rhythm);

struct bound_verdict {
	enum bound bound; /* BOUND_COUNT if no frame had both a CPU and a GPU time */
	double shares[BOUND_COUNT];
};

struct bound_verdict bound_of_run(const uint64_t frames[BOUND_COUNT]);

#endif
