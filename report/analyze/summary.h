#ifndef REPORT_ANALYZE_SUMMARY_H
#define REPORT_ANALYZE_SUMMARY_H

/* Everything that is said about one run. Its memory grows with frames and distinct names, not
 * with events. It points at the reader's strings, so the reader must outlive it. */

#include "report/analyze/pacing.h"
#include "report/analyze/ranking.h"
#include "report/analyze/stats.h"

#define HISTOGRAM_BINS 8

/* The warm-up to leave out: frames numbered below `frames`, and those in the first `ns`. */
struct skip {
	uint64_t frames;
	int64_t ns;
};

struct stall_total {
	const char *name;
	double ns, calls;
	int64_t longest_ns;
	uint8_t kind;
};

struct memory_sample {
	int64_t at_ns;
	uint64_t frame;
	struct memory memory;
};

/* Bins of equal width from the fastest frame up; the last one also takes all slower frames. */
struct histogram {
	double first_ms, step_ms;
	uint64_t counts[HISTOGRAM_BINS];
};

struct summary {
	struct skip skip;
	unsigned ranked_keys; /* a bit for each */

	const char *source, *gpu, *driver;
	ARRAY(struct frame_row) rows;
	ARRAY(struct stall_total) stalls;
	ARRAY(struct memory_sample) memory;
	struct ranking rankings[KEY_COUNT];
	uint64_t skipped, background_frames, events, calls, dropped, lost_frames;
	uint64_t category_calls[CATEGORY_COUNT], detail_frames[DETAIL_COUNT],
	    timing_frames[TIMING_COUNT];
	double overhead_ns, frame_ns, floor_ns;
	int64_t first_start_ns;
	bool foreign;

	/* After summary_settle(); in milliseconds. */
	struct distribution categories[CATEGORY_COUNT], gpu_time, frame_time, swap_time;
	struct histogram histogram;
	struct pacing pacing;
	struct memory peak_memory;
	size_t contexts;
};

void summary_init(struct summary *summary, struct skip skip, unsigned ranked_keys);
void summary_finish(struct summary *summary);

/* Both return false when memory is short. */
bool summary_add(struct summary *summary, const struct frame *frame);
bool summary_settle(struct summary *summary);

/* How most of the frames with GPU times were timed. */
enum timing summary_timing(const struct summary *summary);

#endif
