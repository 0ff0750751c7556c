#ifndef REPORT_ANALYZE_SUMMARY_H
#define REPORT_ANALYZE_SUMMARY_H

/* Everything that is said about one run. Its memory grows with frames and distinct names, not
 * with events. It points at the reader's strings, so the reader must outlive it. */

#include "report/analyze/functions.h"
#include "report/analyze/pacing.h"
#include "report/analyze/peaks.h"
#include "report/analyze/phases.h"
#include "report/analyze/ranking.h"
#include "report/analyze/stats.h"

#define HISTOGRAM_BINS 8

/* What to leave out. The warm-up is the frames numbered below `frames`, and those in the first
 * `ns`. */
struct skip {
	uint64_t frames;
	int64_t ns;
	uint64_t end; /* if not 0, the frames from this number on */
	const bool
	    *disturbed; /* if not NULL, says for each frame below `end` whether to leave it out */
	const struct phases *phases; /* if not NULL, all but its play */
	bool has_range;              /* the user has named the frames, so no phase is set aside */
	bool seeks_play;             /* a comparison is to find the phases, and keep to play */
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

/* Sums over the frames that have them. */
struct thread_time {
	double running_ns, asleep_ns, waiting_ns, page_faults, disk_bytes, frames;
};

struct summary {
	struct skip skip;
	unsigned ranked_keys;  /* a bit for each */
	enum key pair[2];      /* for KEY_PAIR; set before summary_analyse() */
	bool times_every_call; /* the run's detail setting is `call`; set before summary_analyse() */
	bool finds_peaks;      /* set before summary_add() */

	const char *source, *gpu, *driver;
	ARRAY(struct frame_row) rows;
	ARRAY(struct stall_total) stalls;
	ARRAY(struct memory_sample) memory;
	ARRAY(struct texture) textures; /* also those of the warm-up */
	struct contention contention;   /* sums */
	uint64_t probes, uploaded_bytes;
	struct item_totals totals;
	struct peaks peaks;
	struct titles titles;
	struct cpu_profile cpu;
	uint64_t skipped, experiments, events, calls, dropped, lost_frames;
	uint64_t category_calls[CATEGORY_COUNT], detail_frames[DETAIL_COUNT],
	    timing_frames[TIMING_COUNT];
	double floor_ns;
	unsigned caveats; /* of any frame; after summary_analyse(), of the sites too */
	int64_t first_start_ns, last_end_ns;
	bool foreign;

	/* After summary_analyse(). Distributions are in milliseconds. */
	uint64_t frames, timed_frames; /* as a player sees them */
	uint64_t background_frames;
	double paced_ns, overhead_ns;
	struct timing_cost timing_cost;
	struct busy_time busy;
	struct ranking rankings[RANKING_COUNT];
	struct distribution categories[CATEGORY_COUNT], gpu_time, frame_time, swap_time;
	struct histogram histogram;
	struct pacing pacing;
	struct thread_time thread;
	struct cpu_shares cpu_shares;
	struct memory peak_memory;
	size_t contexts;
};

void summary_init(struct summary *summary, struct skip skip, unsigned ranked_keys);
void summary_finish(struct summary *summary);

/* Both return false when memory is short. */
bool summary_add(struct summary *summary, const struct frame *frame);
bool summary_analyse(struct summary *summary);

/* Whether summary_add() has made a row of this line, or would. */
bool summary_has_row_for(const struct summary *summary, const struct frame *frame);

/* How most of the frames with GPU times were timed. */
enum timing summary_timing(const struct summary *summary);

/* The number of frames that the rankings cover. */
double summary_ranked_frames(const struct summary *summary);

/* The part of the frame time that profiling took. */
double summary_overhead_share(const struct summary *summary);

#endif
