#ifndef REPORT_FORMAT_HITCH_H
#define REPORT_FORMAT_HITCH_H

#include "util/common.h"

/* A hitch is a frame longer than the median of the 19 around it by both 20% and 4 ms. */
#define HITCH_REACH 9
#define HITCH_WINDOW (2 * HITCH_REACH + 1)

static inline bool is_hitch(int64_t frame_ns, int64_t median_ns) {
	return frame_ns - median_ns > median_ns / 5 && frame_ns - median_ns > 4 * NS_PER_MS;
}

#endif
