/* Timing for GPUs: see timer_method.h. Owns the moments at which stamps were submitted.
 *
 * Between two stamps the GPU may have stood idle, waiting for the driver to submit the second. It
 * cannot have done so once both were submitted, so the rest of the time is proven to be work. */

#include "gl/timer_method.h"
#include "util/clock.h"

/* A call that takes longer was held up by a full queue, as the program's next would have been. */
#define LONGEST_OWN_CALL_NS (200 * NS_PER_US)
/* A swap that takes longer has submitted the frame, and is waiting. */
#define SUBMITTING_NS (100 * NS_PER_US)
#define FLUSH_MEMORY 16

struct async_timer {
	struct timer base;
	uint64_t submitted; /* the stamps before this one */
	uint64_t last_end;  /* the value of the stamp that was resolved last */
};

static void note_submission(struct timer *timer, int64_t ns) {
	struct async_timer *async = (struct async_timer *)timer;
	for (; async->submitted < timer->ring.issued; async->submitted++) {
		query_ring_set_note(&timer->ring, async->submitted, ns);
	}
}

static bool all_submitted(const struct timer *timer) {
	return ((const struct async_timer *)timer)->submitted == timer->ring.issued;
}

static int64_t own_time(int64_t from, int64_t to) {
	return min64(to - from, LONGEST_OWN_CALL_NS);
}

/* Returns the time afterwards. */
static int64_t flush(struct timer *timer, int64_t now) {
	timer->gl.Flush();
	int64_t after = clock_now();
	note_submission(timer, min64(after, now + SUBMITTING_NS));
	return after;
}

static void begin(struct timer *timer, struct measurement *measurement, struct timer_start start) {
	bool tiles = timer->gl.traits & TRAIT_TILER;
	if (start.adjoins && !all_submitted(timer) && !tiles) {
		measurement->stamp = timer->ring.issued - 1;
		return;
	}
	measurement->stamp = query_ring_stamp(&timer->ring);
	/* Inside the pass, the stamp might be taken with its last tile. */
	if (tiles && !start.isolated) {
		flush(timer, clock_now());
	}
	measurement->own_ns = own_time(measurement->began_ns, clock_now());
}

static void end(struct timer *timer, struct measurement *measurement, struct timer_stop stop) {
	query_ring_stamp(&timer->ring);
	int64_t now = clock_now();
	measurement->own_ns += own_time(measurement->ended_ns, now);
	if (stop.flush && stop.cause != END_CONTEXT) {
		int64_t took_ns = own_time(now, flush(timer, now));
		timer->cost.flush_ns += (took_ns - timer->cost.flush_ns) / FLUSH_MEMORY;
		timer->flushing_ns += took_ns;
	}
}

static void lap(struct timer *timer, struct measurement *measurement) {
	end(timer, measurement, (struct timer_stop){.cause = END_NEXT_CALL, .flush = true});
	query_ring_stamp(&timer->ring);
}

static void notify(struct timer *timer, enum timer_notice notice, int64_t ns) {
	if (notice == NOTICE_FLUSH || notice == NOTICE_FINISH) {
		note_submission(timer, ns);
	} else if (notice == NOTICE_SWAP && ns >= SUBMITTING_NS) {
		note_submission(timer, clock_now() - ns + SUBMITTING_NS);
	} else if (notice == NOTICE_FRAME_END && !all_submitted(timer) && !timer->ring.lost) {
		/* The swap of a pbuffer submits nothing. After that of a window, this finds nothing to do.
		 */
		flush(timer, clock_now());
	}
}

static bool resolve(struct timer *timer, const struct measurement *measurement, struct event *event,
                    struct timer_findings *findings) {
	struct async_timer *async = (struct async_timer *)timer;
	event->duration_ns = 0;
	for (uint64_t i = 0; i <= measurement->laps; i++) {
		uint64_t stamp = measurement->stamp + 2 * i;
		uint64_t first = query_ring_value(&timer->ring, stamp);
		uint64_t second = query_ring_value(&timer->ring, stamp + 1);
		int64_t lap_ns = gpu_clock_between(&timer->clock, first, second);
		if (first == STAMP_UNKNOWN || second == STAMP_UNKNOWN || lap_ns < 0) {
			return false;
		}
		/* With no pass open, a tiler may stamp at once, ahead of the passes that are queued. */
		int64_t early_ns = gpu_clock_between(&timer->clock, first, async->last_end);
		if (timer->gl.traits & TRAIT_TILER && async->last_end != 0 && early_ns > 0 &&
		    early_ns <= lap_ns) {
			first = async->last_end;
			lap_ns -= early_ns;
		}
		async->last_end = second;
		int64_t start_ns = gpu_clock_to_cpu(&timer->clock, first, measurement->began_ns);
		int64_t submitted_ns = query_ring_note(&timer->ring, stamp + 1);
		int64_t work_ns = i == 0 ? lap_ns : max64(lap_ns - timer->cost.floor_ns, 0);
		event->start_ns = i == 0 ? start_ns : event->start_ns;
		event->duration_ns += work_ns;
		findings->idle_ns +=
		    submitted_ns == 0 ? work_ns : min64(max64(submitted_ns - start_ns, 0), work_ns);
		findings->lag_ns = max64(start_ns + lap_ns - measurement->ended_ns, 0);
	}
	/* A pair of stamps holds the GPU up twice, which the program feels if the GPU is behind. */
	findings->extra_events += measurement->laps + 1;
	findings->cost_ns +=
	    max64(measurement->own_ns, 2 * timer->cost.floor_ns * (measurement->laps + 1));
	return true;
}

const struct timer_method timer_async = {
    .traits = {TIMING_ASYNC, .has_laps = true, .call_cost_ns = 2},
    .size = sizeof(struct async_timer),
    .stamps = 2,
    .begin = begin,
    .lap = lap,
    .end = end,
    .notify = notify,
    .resolve = resolve,
};
