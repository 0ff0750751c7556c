#ifndef REPORT_ANALYZE_ROWS_H
#define REPORT_ANALYZE_ROWS_H

#include "report/frame.h"

/* The time in one kind of stall, and the entry point that had most of it. */
struct stall_digest {
	const char *name;
	int64_t kind_ns, name_ns;
	uint8_t kind;
};

/* What analysis keeps of a frame once its events are gone. */
struct frame_row {
	uint64_t number, calls;
	int64_t start_ns, frame_ns, swap_ns;
	int64_t category_ns[CATEGORY_COUNT], gpu_ns;
	struct stall_digest work, wait; /* the largest kind other than waiting; and waiting */
	const char *costliest_call, *costliest_what;
	int64_t costliest_ns;
	uint32_t context, costliest_calls;
	uint8_t boundary;
	bool timed;
	bool paced;      /* counts towards frame time */
	bool background; /* cut from a context that never swaps, beside one that does */
	bool hitch;
};

struct frame_row frame_row_of(const struct frame *frame);

#endif
