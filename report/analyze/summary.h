#ifndef REPORT_ANALYZE_SUMMARY_H
#define REPORT_ANALYZE_SUMMARY_H

/* Everything that is said about one run. Its memory grows with frames and distinct names, not
 * with events. It points at the reader's strings, so the reader must outlive it. */

#include "report/analyze/briefs.h"
#include "report/analyze/functions.h"
#include "report/analyze/pacing.h"
#include "report/analyze/peaks.h"
#include "report/analyze/ranking.h"
#include "report/analyze/select.h"
#include "report/analyze/stats.h"
#include "report/analyze/steps.h"

#define HISTOGRAM_BINS 8

struct mark {
	const char *names; /* joined by spaces */
	uint64_t frame;
	int64_t at_ns; /* since the first frame began */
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
	double running_ns, asleep_ns, waiting_ns, kernel_ns, page_faults, disk_bytes, frames;
	double faulting_frames; /* in which page faults take a part of the running that matters */
};

struct summary {
	struct frame_request request;
	const struct frame_set *only; /* may be NULL; set before summary_add() */
	unsigned ranked_keys;         /* a bit for each */
	enum key pair[2];             /* for KEY_PAIR; set before summary_analyse() */
	bool times_every_call; /* the run's detail setting is `call`; set before summary_analyse() */
	bool finds_peaks;      /* set before summary_add() */
	/* The same, and then `times_every_call` too. A long run without stacks is analysed in blocks
	 * of lines, as it is read. */
	bool in_blocks;
	size_t most_hitches; /* that need to be kept then */

	const char *source, *gpu, *driver;
	uint64_t lines;               /* that count */
	struct brief_list briefs;     /* one for each, after summary_analyse() */
	ARRAY(struct frame_row) rows; /* the same; but with `in_blocks`, only of the last ones */
	struct brief_list trials;     /* of `glprof why`, if their calls were counted */
	size_t rows_left;             /* by the last block */
	ARRAY(uint32_t) contexts;
	ARRAY(struct stall_total) stalls;
	ARRAY(struct memory_sample) memory;
	ARRAY(struct texture) textures; /* also those of the frames that are left out */
	ARRAY(struct mark) marks;       /* the same */
	struct steps steps;             /* the same */
	uint64_t play_mark;             /* its frame, or NO_FRAME */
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
	uint64_t untimed_clears;
	bool foreign;

	/* After summary_analyse(). Distributions are in milliseconds. */
	uint64_t frames, timed_frames; /* as a player sees them */
	uint64_t background_frames;
	double paced_ns, overhead_ns;
	struct busy_time busy;
	struct ranking rankings[RANKING_COUNT];
	struct distribution categories[CATEGORY_COUNT], gpu_time, frame_time, swap_time;
	struct histogram histogram;
	struct pacing pacing;
	struct thread_time thread;
	struct cpu_shares cpu_shares;
	struct memory peak_memory;
	size_t lending_runs; /* others, whose samples the rankings use too */
};

void summary_init(struct summary *summary, struct frame_request request, unsigned ranked_keys);
void summary_finish(struct summary *summary);

void summary_add(struct summary *summary, const struct frame *frame);
void summary_analyse(struct summary *summary);

/* Once more, after `totals` has been given more samples. */
void summary_rank_items(struct summary *summary);

/* On a later reading of the report: whether this line is the one that made that row. */
bool summary_has_row(const struct summary *summary, size_t row, const struct frame *frame);

/* How most of the frames with GPU times were timed. */
enum timing summary_timing(const struct summary *summary);

/* The number of frames that the rankings cover. */
double summary_ranked_frames(const struct summary *summary);

/* The part of the frame time that profiling took. */
double summary_overhead_share(const struct summary *summary);

/* For how long other processes held the program up, as a part of its CPU time; or NAN. */
double summary_waiting_share(const struct summary *summary);

#endif
