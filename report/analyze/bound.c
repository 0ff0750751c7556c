#include "report/analyze/bound.h"

#include <stdlib.h>

#include "util/number.h"

#define SHORTEST_CAP_NS (2.0 * NS_PER_MS) /* a swap that idles for less may just be slow */

const char *const bound_titles[BOUND_COUNT] = {"CPU-bound", "GPU-bound", "Vsync-bound", "Capped"};
const char *const bound_names[] = {"cpu", "gpu", "vsync", "capped"};

/* Parts of the frame as it would have been without profiling. */
struct parts {
	double gpu, lag;
	double waiting; /* in calls that wait for the GPU or the screen */
	double asleep;  /* outside those */
	double process; /* CPU time of all threads */
	double frame_ns;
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
	    .asleep = (double)asleep_ns / frame_ns,
	    .process = (double)usage.process_cpu_ns / frame_ns,
	    .frame_ns = frame_ns,
	};
}

/* How far the frames usually are from the usual time, as a part of it. */
static double jitter_of(const struct neighbours *neighbours, int64_t usual_ns) {
	int64_t distances[HITCH_WINDOW];
	for (size_t i = 0; i < neighbours->count; i++) {
		distances[i] = llabs(neighbours->rows[i]->frame_ns - usual_ns);
	}
	return (double)small_median(distances, neighbours->count) / (double)max64(usual_ns, 1);
}

static bool is_refresh_period(int64_t ns) {
	static const double rates[] = {30,  50,  60,  72,  75,  85,  90,  100,
	                               120, 144, 165, 170, 180, 200, 240, 360};
	for (size_t i = 0; i < LENGTH(rates); i++) {
		double periods = (double)ns * rates[i] / 1e9;
		if (periods > 0.99 && periods < 1.01) {
			return true;
		}
	}
	return false;
}

/* A GPU that just keeps up with the program is busy too, but it holds nothing back. So the program
 * must be seen to wait for it or to lead it, unless only profiling kept it from doing so. */
static bool gpu_is_limit(const struct frame_row *row, struct parts parts) {
	bool spared = !row->at_most && parts.gpu >= 0.95 && row->overhead_ns > row->frame_ns / 10;
	bool behind = row->timing == TIMING_SYNC || parts.waiting >= 0.05 ||
	              parts.lag >= (parts.gpu >= 0.9 ? 1 : 2) || spared;
	return (parts.gpu >= 0.75 && behind) || (parts.gpu >= 0.5 && parts.waiting >= 0.25);
}

enum bound bound_of(const struct neighbours *neighbours, int64_t usual_ns) {
	const struct frame_row *row = neighbours->rows[neighbours->at];
	struct parts parts = parts_of(row, latest_usage(neighbours));
	bool software = row->timing == TIMING_SYNC;
	bool may_idle = parts.gpu < 0.9 && (parts.waiting > 0.1 || parts.asleep >= 0.25) &&
	                llabs(row->frame_ns - usual_ns) < usual_ns / 10;
	double jitter = may_idle ? jitter_of(neighbours, usual_ns) : 1;
	if (jitter <= 0.05 && !software && parts.waiting > 0.1 && is_refresh_period(usual_ns)) {
		return BOUND_VSYNC;
	}
	/* A thread that sleeps while others work is waiting for them. */
	bool others_work = parts.process >= 0.9 && (!software || parts.gpu < 0.25);
	double idle_in_swap = (double)row->swap_ns / parts.frame_ns - parts.gpu;
	if (jitter <= 0.02 && idle_in_swap >= most(0.2, SHORTEST_CAP_NS / parts.frame_ns) &&
	    !(others_work && software)) {
		return BOUND_CAPPED;
	}
	if (gpu_is_limit(row, parts)) {
		return BOUND_GPU;
	}
	return jitter <= 0.1 && parts.asleep >= 0.25 && !others_work ? BOUND_CAPPED : BOUND_CPU;
}
