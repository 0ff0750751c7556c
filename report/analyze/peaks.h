#ifndef REPORT_ANALYZE_PEAKS_H
#define REPORT_ANALYZE_PEAKS_H

/* For each item, the frame in which the events that hold nothing else took longest. */

#include "report/format/frame.h"
#include "util/array.h"

struct peak {
	uint64_t frame;
	int64_t ns;
	uint64_t line; /* the last that had the item, and its time there */
	int64_t line_ns;
};

/* All zero is empty. The frames' strings must be interned. */
struct peaks {
	ARRAY(struct peak)
	by_name[KEY_COUNT]; /* by intern index + 1; 0 is for events without the key */
	uint64_t lines;
};

void peaks_add(struct peaks *peaks, const struct frame *frame);
void peaks_finish(struct peaks *peaks);

/* `name` is interned, or NULL. Returns NULL if the item was never timed alone. */
const struct peak *peaks_find(const struct peaks *peaks, enum key key, const char *name);

#endif
