#ifndef CLI_TOP_RECENT_H
#define CLI_TOP_RECENT_H

/* Analyses the last few seconds of a stream of frames, again and again. An analysis cannot forget,
 * so several run side by side, each begun a little after the one before. */

#include "report/analyze/view.h"

#define RECENT_WINDOWS 10
#define RECENT_STEP_NS (500 * NS_PER_MS)
#define RECENT_HITCHES 20

struct recent_hitch {
	uint64_t frame;
	int64_t end_ns, ns;
	char explanation[256];
};

struct recent {
	struct summary windows[RECENT_WINDOWS]; /* a ring */
	size_t oldest;
	int64_t due_ns;        /* when that one ends, on the frames' clock; 0 before the first frame */
	struct summary latest; /* analysed, if it has rows */
	struct recent_hitch hitches[RECENT_HITCHES]; /* the newest first */
	size_t hitch_count;
	bool ended; /* no frame has come since recent_end() */
};

void recent_init(struct recent *recent);
void recent_finish(struct recent *recent);

/* `reader` is where the frame came from. */
void recent_add(struct recent *recent, const struct frame *frame, const struct reader *reader);

/* After the last frame: takes in those that no analysis has had yet. */
void recent_end(struct recent *recent, const struct reader *reader);

#endif
