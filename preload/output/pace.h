#ifndef PRELOAD_OUTPUT_PACE_H
#define PRELOAD_OUTPUT_PACE_H

/* The frame rate and GPU time of about the last second, for `glprof ctl status`. For the writer. */

#include "util/buffer.h"

/* Totals of the run. Only frames with a GPU time that is all work count as timed. */
struct pace_totals {
	int64_t at_ns, gpu_ns;
	uint64_t frames, timed_frames;
};

/* All zero knows nothing yet. */
struct pace {
	struct pace_totals from, to;
	int64_t gpu_ns; /* a frame; kept until more frames have been timed */
	bool has_gpu_time;
};

void pace_update(struct pace *pace, struct pace_totals now, bool recording);

/* The members "fps" and "gpuMs", each after a comma. */
void pace_add_json(struct buffer *out, const struct pace *pace);

#endif
