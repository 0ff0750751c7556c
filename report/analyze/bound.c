#include "report/analyze/bound.h"

#include <math.h>

#include "report/analyze/stats.h"
#include "util/number.h"

#define FEWEST_RHYTHM_FRAMES 24

/* Shares of a frame. */
#define GPU_BUSY 0.75
#define GPU_FULL 0.9
#define GPU_HALF_BUSY 0.5
#define SOME_WAITING 0.05
#define CLEAR_WAITING 0.1
#define MUCH_WAITING 0.25
#define MOSTLY_SWAP 0.5
#define ALL_BUSY 0.9   /* CPU time of the process */
#define LOOSE_PACE 0.1 /* a limiter that sleeps keeps this close to its time */
#define STEADY_PACE 0.05
#define TIGHT_PACE 0.01 /* and one that spins, this close */

/* On an NVIDIA GPU, the frames of a limiter that spins differ by 5 us, and those of the steadiest
 * program without one by 20. */
#define EXACT_NS 10000
#define EXACT_PACE 0.001

/* A limiter that spins wins 3 of 4 votes, and a steady program without one 2 of 5. */
#define CLEAR_MAJORITY 0.62

const char *const bound_names[] = {"cpu", "gpu", "vsync", "capped", "present"};

/* Parts of the frame as it would have been without profiling. */
struct parts {
	double gpu, lag;
	double waiting; /* in calls that wait for the GPU or the screen */
	double asleep;  /* outside those, and without the time in which the thread had no core */
	double queued;  /* for a core */
	double process; /* CPU time of all threads */
	double swap;
};

/* Of very short frames, only every few have theirs. */
static struct usage latest_usage(const struct neighbours *neighbours) {
	size_t at = neighbours->at;
	while (at > 0 && neighbours->rows[at]->usage.asleep_ns == NO_TIME) {
		at--;
	}
	return neighbours->rows[at]->usage;
}

static struct parts parts_of(const struct frame_row *row, struct usage usage) {
	double frame_ns = most((double)max64(row->frame_ns - row->overhead_ns, row->frame_ns / 16), 1);
	int64_t waiting_ns = row->swap_ns + row->own_wait_ns + row->stalls[STALL_WAIT].ns +
	                     row->stalls[STALL_READBACK].ns;
	/* A thread may also sleep in any call that the GPU holds up. */
	int64_t asleep_ns = usage.asleep_ns - max64(waiting_ns, row->proven_ns);
	return (struct parts){
	    .gpu = (double)row->gpu_ns / frame_ns,
	    .lag = (double)row->lag_ns / frame_ns,
	    .waiting = (double)waiting_ns / frame_ns,
	    .asleep = (double)asleep_ns / most(frame_ns - (double)usage.waiting_ns, frame_ns / 16),
	    .queued = (double)usage.waiting_ns / frame_ns,
	    .process = (double)usage.process_cpu_ns / frame_ns,
	    .swap = (double)row->swap_ns / frame_ns,
	};
}

/* How far the frames usually are from the usual time, as a part of it. */
static double jitter_of(const struct neighbours *neighbours, int64_t usual_ns) {
	const int64_t *sorted = neighbours->sorted_ns;
	size_t half = (neighbours->count - 1) / 2;
	int64_t distance = INT64_MAX;
	for (size_t i = 0; i <= half; i++) {
		distance = min64(distance, max64(usual_ns - sorted[i], sorted[i + half] - usual_ns));
	}
	return (double)distance / (double)max64(usual_ns, 1);
}

/* The time outside the calls that wait, and outside a software renderer. */
static int64_t own_time(const struct frame_row *row) {
	return row->frame_ns - row->swap_ns -
	       (row->timing == TIMING_SYNC ? row->gpu_ns : row->stalls[STALL_WAIT].ns);
}

/* Each frame votes. Where errors add up, the ends of frames that lie `far` apart stray from a line
 * by the root of that more than those of neighbours do; where a clock sets the pace, no more. A
 * frame may miss a whole tick. */
struct rhythm rhythm_of(struct frame_row *const *rows, size_t count, size_t at) {
	size_t length = count < RHYTHM_FRAMES ? count : RHYTHM_FRAMES;
	if (length < FEWEST_RHYTHM_FRAMES) {
		return (struct rhythm){0};
	}
	rows += at + length < count ? at : count - length;
	double ends[RHYTHM_FRAMES];
	double times[RHYTHM_FRAMES];
	for (size_t i = 0; i < length; i++) {
		times[i] = (double)rows[i]->frame_ns;
		ends[i] = (i > 0 ? ends[i - 1] : 0) + times[i];
	}
	double period = most(stats_describe(times, length).median, 1);
	size_t far = length / 4;
	struct {
		double clock, swap, work;
	} votes = {0};
	for (size_t i = 1; i + 1 < length; i++) {
		const struct frame_row *const *row = (const struct frame_row *const *)rows + i;
		double step = (double)(row[1]->frame_ns - row[0]->frame_ns);
		if (i >= far && i + far < length) {
			double stray = fabs(remainder(ends[i + far] - 2 * ends[i] + ends[i - far], period));
			votes.clock += stray < least(pow((double)far, 0.25) * fabs(step), STEADY_PACE * period);
		}
		double step_of_starts =
		    step - (double)(row[1]->swap_ns - 2 * row[0]->swap_ns + row[-1]->swap_ns);
		votes.swap += fabs(step) <= fabs(step_of_starts);
		bool is_exact =
		    row[0]->timing != TIMING_SYNC && fabs(step) < least(EXACT_PACE * period, EXACT_NS);
		votes.work += is_exact || fabs(step) < fabs((double)(own_time(row[1]) - own_time(row[0])));
	}
	return (struct rhythm){2 * votes.clock > (double)(length - 2 * far),
	                       2 * votes.swap > (double)length - 2,
	                       votes.work > CLEAR_MAJORITY * ((double)length - 2)};
}

/* A GPU that just keeps up with the program is busy too, but it holds nothing back. So the program
 * must be seen to wait for it or to lead it, unless only profiling kept it from doing so. */
static bool gpu_is_limit(const struct frame_row *row, struct parts parts) {
	bool spared =
	    !row->at_most && parts.gpu >= 1 - SOME_WAITING && row->overhead_ns > row->frame_ns / 10;
	bool behind = row->timing == TIMING_SYNC || parts.waiting >= SOME_WAITING ||
	              parts.lag >= (parts.gpu >= GPU_FULL ? 1 : 2) || spared;
	return (parts.gpu >= GPU_BUSY && behind) ||
	       (parts.gpu >= GPU_HALF_BUSY && parts.waiting >= MUCH_WAITING);
}

enum bound bound_of(const struct neighbours *neighbours, int64_t usual_ns, struct rhythm rhythm) {
	const struct frame_row *row = neighbours->rows[neighbours->at];
	struct parts parts = parts_of(row, latest_usage(neighbours));
	bool software = row->timing == TIMING_SYNC;
	double slack = most(LOOSE_PACE, parts.queued);
	bool may_be_paced =
	    parts.gpu < GPU_FULL && (double)llabs(row->frame_ns - usual_ns) < slack * (double)usual_ns;
	double jitter = may_be_paced ? jitter_of(neighbours, usual_ns) : INFINITY;
	bool has_limiter = rhythm.evens_out_work && jitter <= TIGHT_PACE;

	if (rhythm.follows_clock && jitter <= STEADY_PACE) {
		/* A program that calls glFinish may wait for the screen there. */
		bool waits_in_swap = parts.swap > CLEAR_WAITING && rhythm.ends_on_clock;
		bool waits_for_screen =
		    waits_in_swap || (!software && parts.waiting - parts.swap > parts.gpu + CLEAR_WAITING);
		return waits_for_screen && !row->never_syncs ? BOUND_VSYNC : BOUND_CAPPED;
	}
	if (gpu_is_limit(row, parts)) {
		return BOUND_GPU;
	}
	if (parts.swap >= MOSTLY_SWAP) {
		/* An overlay's limiter waits inside the swap. */
		return has_limiter ? BOUND_CAPPED : BOUND_PRESENT;
	}
	/* A thread that sleeps while others work is waiting for them. */
	bool others_work = parts.process >= ALL_BUSY && (!software || parts.gpu < MUCH_WAITING);
	bool sleeps = jitter <= slack && parts.asleep >= MUCH_WAITING && !others_work;
	return sleeps || has_limiter ? BOUND_CAPPED : BOUND_CPU;
}

struct bound_verdict bound_of_run(const uint64_t frames[BOUND_COUNT]) {
	struct bound_verdict verdict = {.bound = BOUND_CPU};
	double all = 0;
	for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
		all += (double)frames[bound];
		verdict.bound = frames[bound] > frames[verdict.bound] ? bound : verdict.bound;
	}
	for (int bound = 0; bound < BOUND_COUNT; bound++) {
		verdict.shares[bound] = (double)frames[bound] / most(all, 1);
	}
	verdict.bound = all > 0 ? verdict.bound : BOUND_COUNT;
	return verdict;
}
