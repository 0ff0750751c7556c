#ifndef REPORT_ANALYZE_PACING_H
#define REPORT_ANALYZE_PACING_H

/* What limits the frames, and why some of them were slow. */

#include "report/analyze/rows.h"
#include "util/array.h"

enum bound { BOUND_CPU, BOUND_GPU, BOUND_VSYNC, BOUND_COUNT };
extern const char *const bound_names[BOUND_COUNT];

struct hitch {
	const struct frame_row *row;
	int64_t usual_ns;
	const char *cause; /* a kind of stall, or "gpu", "swap" or "cpu" */
	const char *call;  /* the entry point to blame, or NULL */
	int64_t cause_ns;
	const struct frame_row *gpu_row; /* where the GPU did the work; may be a little earlier */
};

struct pacing {
	uint64_t bound_frames[BOUND_COUNT];
	ARRAY(struct hitch) hitches; /* the worst first */
};

/* Sets `paced`, `background` and `hitch` in the rows, which must outlive `pacing`. False when
 * memory is short. */
bool pacing_analyse(struct pacing *pacing, struct frame_row *rows, size_t count);

/* Returns BOUND_COUNT if no frame had both a CPU and a GPU time. */
enum bound pacing_verdict(const struct pacing *pacing, double shares[BOUND_COUNT]);

#endif
