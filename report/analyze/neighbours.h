#ifndef REPORT_ANALYZE_NEIGHBOURS_H
#define REPORT_ANALYZE_NEIGHBOURS_H

#include <string.h>

#include "report/analyze/rows.h"
#include "report/format/hitch.h"

/* The paced frames of one context around one of them. */
struct neighbours {
	struct frame_row **rows;
	size_t count, at;
	const int64_t *sorted_ns; /* their frame times */
};

/* The median of a member of the rows. */
#define USUAL(neighbours, member) usual_at(neighbours, offsetof(struct frame_row, member))

static inline int64_t usual_at(const struct neighbours *neighbours, size_t offset) {
	int64_t values[HITCH_WINDOW];
	for (size_t i = 0; i < neighbours->count; i++) {
		memcpy(&values[i], (const char *)neighbours->rows[i] + offset, sizeof(values[i]));
	}
	return small_median(values, neighbours->count);
}

#endif
