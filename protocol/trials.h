#ifndef PROTOCOL_TRIALS_H
#define PROTOCOL_TRIALS_H

/* What `glprof why` and the library say to each other. A trial is a few frames that are all altered
 * in one way. After each, the swapping thread sends a result and its pictures, and the reply is
 * the next order. The structs are the same in both word sizes. */

#include "report/why/arms.h"

struct trial_order {
	uint64_t seed;         /* for ARM_ITEMS and ARM_PASSES */
	uint64_t item, target; /* keys, for ARM_PICTURE; `item` is 0 for all draws */
	uint32_t arm, frames;
	int32_t width, height; /* of that target */
	uint64_t has_lead;     /* one more frame comes first, and is timed alone */
};

struct trial_result {
	int64_t start_ns;         /* on the report's clock */
	int64_t wall_ns, lead_ns; /* the others do not hold the lead frame */
	int64_t own_ns;           /* in which the thread ran or waited for a core */
	int64_t busy_ns;          /* in which the process ran, or the thread waited for a core */
	int64_t driver_ns; /* in swaps, uploads and compiles, and in draws that could only be hidden */
	uint64_t first_frame, thread;
	uint32_t facts, frames;
};

enum picture_kind {
	PICTURE_FRAME,    /* RGBA */
	PICTURE_TEXTURE,  /* RGBA */
	PICTURE_GREY,     /* the same, with the grey in red */
	PICTURE_COVERAGE, /* a byte: how many times the pixel was drawn */
};

/* Its rows follow, the lowest first. */
struct picture_header {
	uint32_t kind, width, height;
};

#define MAX_PICTURE_SIDE 8192

static inline size_t picture_size(struct picture_header header) {
	return (size_t)header.width * header.height * (header.kind == PICTURE_COVERAGE ? 1 : 4);
}

#endif
