/* Timing for software renderers: see timer_method.h. Owns what is known of the renderer's queue.
 *
 * A flush is enough to end a run of draws, and lets rasterising overlap the program's next calls as
 * it would without glprof. Compute needs a wait. */

#include "gl/timer_method.h"
#include "util/clock.h"

/* llvmpipe allocates megabytes for each flush that is still pending, and keeps them. This
 * many cover a frame with a few samples, where a wait would end all overlap. */
#define MAX_FLUSHES 8
#define SHORTEST_WAIT_NS (30 * NS_PER_US)
#define LONGEST_WAKE_NS (500 * NS_PER_US)
#define LARGE_TARGET_PIXELS (INT64_C(2048) * 2048)

/* What an event costs, in empty ones. Frames with samples against their neighbours give 68 to 105
 * µs in dsda-doom, Neverball and OpenArena, and 300 in Godot's shadow map, with floors of 14 to 25.
 * Where the program flushes anyway, it is 7 of 22 µs in glxgears. */
#define EVENT_FLOORS 3
#define LARGE_EVENT_FLOORS 12
#define BARE_STAMP_PARTS 3

struct sync_timer {
	struct timer base;
	bool idle;                         /* all flushed work is known to be finished */
	bool began_idle;                   /* the open event did */
	bool isolated;                     /* the open event is */
	bool on_large_target;              /* the last event with a known target was */
	bool frames_end_small;             /* the last frame ended on a target that is not large */
	unsigned flushes;                  /* ours, since the last wait or the frame's start */
	int64_t began_ticks, began_cpu_ns; /* of the process if it was idle then, else of the thread */
	int64_t last_done_ns;              /* when the last resolved event was finished */
};

static void wait_for_renderer(struct sync_timer *sync) {
	sync->base.gl.Finish();
	sync->idle = true;
}

static void begin(struct timer *timer, struct measurement *measurement, struct timer_start start) {
	struct sync_timer *sync = (struct sync_timer *)timer;
	sync->isolated = start.isolated;
	if (start.isolated && !sync->idle) {
		wait_for_renderer(sync);
		measurement->own_ns = clock_now() - measurement->began_ns;
	}
	/* llvmpipe tidies up after a flush when it is next given work: up to 0.6 ms in OpenArena, whose
	 * samples take 0.04. A stamp is such work. */
	if (start.is_sample && !sync->on_large_target) {
		query_ring_stamp(&timer->ring);
	}
	measurement->stamp = timer->ring.issued;
	sync->began_cpu_ns =
	    clock_read(sync->idle ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID);
	sync->began_idle = sync->idle;
	measurement->began_ns = clock_now();
	sync->began_ticks = clock_ticks();
}

/* Where the program would not flush and has no work under way, waiting loses it little, while a
 * flush makes llvmpipe keep one more copy of its bins. */
static bool ends_with_wait(const struct sync_timer *sync, enum end_cause cause) {
	return cause != END_CONTEXT && (sync->isolated || (cause == END_NEXT_CALL && sync->idle) ||
	                                sync->flushes >= MAX_FLUSHES);
}

/* A stamp makes the renderer visit every tile of the target. On a large one that takes longer than
 * our thread takes to wake up, so the end of a wait is the better clock. But the floor is measured
 * with stamps on a frame's last target; if that is large, events must hold what is deducted. */
static bool spares_stamp(const struct sync_timer *sync, int64_t target_pixels) {
	return sync->base.gl.traits & TRAIT_SOFTWARE && sync->frames_end_small &&
	       target_pixels >= LARGE_TARGET_PIXELS;
}

static void end(struct timer *timer, struct measurement *measurement, struct timer_stop stop) {
	struct sync_timer *sync = (struct sync_timer *)timer;
	double inside = (double)stop.inside_ticks / (double)max64(clock_ticks() - sync->began_ticks, 1);
	measurement->stalled_ns = stop.stalled_ns;
	measurement->at_break = stop.cause != END_NEXT_CALL;
	measurement->inside_ns =
	    (int64_t)(inside * (double)(measurement->ended_ns - measurement->began_ns));
	if (!sync->began_idle) {
		/* Time that this thread lost to earlier work is already charged to that work. */
		measurement->inside_ns =
		    min64(measurement->inside_ns, clock_read(CLOCK_THREAD_CPUTIME_ID) - sync->began_cpu_ns);
	}
	bool waits = ends_with_wait(sync, stop.cause);
	measurement->unstamped = waits && spares_stamp(sync, stop.target_pixels);
	if (stop.target_pixels > 0) {
		sync->on_large_target = stop.target_pixels >= LARGE_TARGET_PIXELS;
	}
	if (!measurement->unstamped) {
		query_ring_stamp(&timer->ring);
	}
	if (waits) {
		sync->flushes = 0;
		wait_for_renderer(sync);
		measurement->resumed_ns = clock_now();
		if (sync->began_idle && timer->gl.traits & TRAIT_SOFTWARE) {
			measurement->cpu_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID) - sync->began_cpu_ns;
		}
		return;
	}
	sync->idle = false;
	/* At the end of a context, polling sends the stamp on its way. */
	if (stop.cause != END_CONTEXT) {
		sync->flushes++;
		timer->gl.Flush();
	}
}

static void notify(struct timer *timer, enum timer_notice notice, int64_t ns) {
	struct sync_timer *sync = (struct sync_timer *)timer;
	bool awaits_stamps = !sync->idle && timer->ring.read < timer->ring.issued;
	switch (notice) {
	case NOTICE_FLUSH:
		break;
	case NOTICE_FINISH:
		sync->idle = true;
		break;
	case NOTICE_SWAP:
		/* After a swap too short to have waited, finished work is luck, and the next frame may
		 * overlap. */
		if (awaits_stamps && ns >= SHORTEST_WAIT_NS) {
			sync->idle = query_ring_poll(&timer->ring, timer->ring.issued);
		}
		break;
	case NOTICE_UNTIMED_WORK:
		sync->idle = false;
		break;
	case NOTICE_FRAME_END:
		sync->frames_end_small = !sync->on_large_target;
		sync->flushes = 0;
		break;
	case NOTICE_RELEASE:
		if (awaits_stamps && !timer->ring.lost) {
			wait_for_renderer(sync);
		}
		break;
	}
}

static bool resolve(struct timer *timer, const struct measurement *measurement, struct event *event,
                    struct timer_findings *findings) {
	struct sync_timer *sync = (struct sync_timer *)timer;
	int64_t ended = measurement->ended_ns;
	int64_t done = measurement->resumed_ns;
	if (!measurement->unstamped) {
		uint64_t stamp = query_ring_value(&timer->ring, measurement->stamp);
		if (stamp == STAMP_UNKNOWN) {
			return false;
		}
		done = gpu_clock_to_cpu(&timer->clock, stamp, ended);
	}
	int64_t behind = done - max64(ended, sync->last_done_ns);
	/* A stall that waited for earlier events is already charged to those. */
	int64_t stalled = min64(measurement->stalled_ns, ended - sync->last_done_ns);
	event->duration_ns = max64(measurement->inside_ns, 0) + max64(stalled, 0) + max64(behind, 0);
	/* What lasted longer than all threads worked on it was held up by other processes. */
	if (measurement->cpu_ns > 0) {
		event->duration_ns = min64(event->duration_ns, measurement->cpu_ns);
	}
	event->start_ns = max64(measurement->began_ns, done - event->duration_ns);
	sync->last_done_ns = done;

	/* The renderer's threads wake up and lose their warm caches, and after a wait so does ours. */
	bool is_extra = measurement->resumed_ns != 0 || !measurement->at_break;
	findings->cost_ns +=
	    !is_extra
	        ? 0
	        : timer->cost.floor_ns * (measurement->unstamped ? LARGE_EVENT_FLOORS : EVENT_FLOORS);
	findings->stamping_ns += is_extra ? 0 : timer->cost.floor_ns / BARE_STAMP_PARTS;
	findings->extra_events += is_extra;
	findings->wait_ns += measurement->own_ns;
	if (measurement->resumed_ns != 0) {
		findings->cost_ns += min64(max64(measurement->resumed_ns - done, 0), LONGEST_WAKE_NS);
		findings->wait_ns += max64(done - ended - 2 * timer->cost.floor_ns, 0);
	}
	findings->lag_ns = done - ended;
	return true;
}

const struct timer_method timer_sync = {
    .traits = {TIMING_SYNC, .times_calls = true, .flushes = true, .call_cost_ns = 20},
    .size = sizeof(struct sync_timer),
    .stamps = 2,
    .begin = begin,
    .end = end,
    .notify = notify,
    .resolve = resolve,
};
