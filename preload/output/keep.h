#ifndef PRELOAD_OUTPUT_KEEP_H
#define PRELOAD_OUTPUT_KEEP_H

/* GLPROF_KEEP=hitches: holds frames back until it is known whether a hitch is near, and
 * reduces the others to one event a category. All zero but for the sink is ready. */

#include "report/format/frame.h"
#include "util/array.h"

struct hitch_filter {
	void (*sink)(void *data, struct frame *frame);
	void *data;
	struct hitch_queue *queues;      /* one a context */
	ARRAY(struct tally_entry) tally; /* of the frame that is being reduced */
};

void hitch_filter_add(struct hitch_filter *filter, struct frame *frame, int64_t now);

/* Passes on the frames of contexts that have had none since `idle_since`. */
void hitch_filter_flush(struct hitch_filter *filter, int64_t idle_since);

#endif
