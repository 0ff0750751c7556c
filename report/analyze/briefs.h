#ifndef REPORT_ANALYZE_BRIEFS_H
#define REPORT_ANALYZE_BRIEFS_H

/* What is kept of a row once it has been analysed: a seventh of its size. */

#include <string.h>

#include "report/analyze/rows.h"

/* A number that is not negative: exact below 2^31, and above that a float with the sign bit set. */
struct narrow {
	uint32_t bits;
};

static inline struct narrow narrow_of(int64_t value) {
	float large = -(float)value;
	struct narrow result = {(uint32_t)max64(value, 0)};
	if (value > INT32_MAX) {
		memcpy(&result.bits, &large, sizeof(large));
	}
	return result;
}

static inline int64_t wide(struct narrow value) {
	float large;
	memcpy(&large, &value.bits, sizeof(large));
	return value.bits <= INT32_MAX ? value.bits
	       : large > -0x1p62F      ? (int64_t)-large
	                               : INT64_MAX / 2;
}

/* The members mean what they do in a row. */
struct brief {
	uint64_t number;
	struct narrow frame_ns, swap_ns, category_ns[CATEGORY_COUNT];
	struct narrow calls, vertices, uploaded_bytes;
	struct narrow running_ns, process_cpu_ns; /* 0 where they were not measured */
	unsigned frames : 20, timing : 2, interruption : 3, bound : 3;
	bool timed : 1, paced : 1, hitch : 1;
};

static inline int64_t brief_gpu_ns(const struct brief *brief) {
	int64_t ns = 0;
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		ns = add_ns(ns, wide(brief->category_ns[category]));
	}
	return ns;
}

enum brief_figure {
	BRIEF_GPU = CATEGORY_COUNT, /* the categories come first */
	BRIEF_FRAME,
	BRIEF_SWAP,
	BRIEF_CALLS,
	BRIEF_VERTICES,
	BRIEF_UPLOADS
};

static inline double brief_figure(const struct brief *brief, int figure) {
	const struct narrow others[] = {brief->frame_ns, brief->swap_ns, brief->calls, brief->vertices,
	                                brief->uploaded_bytes};
	return (double)(figure == BRIEF_GPU ? brief_gpu_ns(brief)
	                                    : wide(figure < BRIEF_GPU ? brief->category_ns[figure]
	                                                              : others[figure - BRIEF_FRAME]));
}

struct brief brief_of(const struct frame_row *row);

NAMED_ARRAY(brief_list, struct brief);

/* A trial of `glprof why` stands for no frame. But it shows what the program drew between two
 * frames that were recorded, and so where a scene ends. */
struct brief brief_of_trial(const struct frame *line);

/* Adds both in order. A trial gets the times of the recorded neighbour whose calls are more like
 * its own. */
void briefs_join_trials(struct brief_list *out, const struct brief_list *frames,
                        const struct brief_list *trials);

/* The first compares two briefs, and the second two pointers to them. */
int brief_order(const void *a, const void *b);
int briefs_by_number(const void *a, const void *b);

#endif
