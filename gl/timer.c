#include "gl/timer.h"

#include <GL/gl.h>

/* Recording an event, reading its stamps and queueing it for the writer. */
#define BOOKKEEPING_NS 400
/* llvmpipe allocates megabytes for each flush that is still pending, and keeps them. This
 * many cover a frame with a slice or a step of the hunt, where a wait would end all overlap. */
#define MAX_FLUSHES 8
#define SHORTEST_WAIT_NS (30 * NS_PER_US)
#define COARSE_TICK_NS (10 * NS_PER_US)

void timer_init(struct timer *timer, const struct gl_api *gl, enum timing timing) {
	*timer = (struct timer){.gl = gl, .timing = timing, .ring.gl = gl, .busy = true};
	if (timing == TIMING_NONE) {
		timer->cost_ns = BOOKKEEPING_NS;
		return;
	}
	gpu_clock_init(&timer->clock, gl);
	gpu_clock_refresh(&timer->clock, clock_now());
}

void timer_finish(struct timer *timer) {
	query_ring_finish(&timer->ring);
}

bool timer_open(struct timer *timer, struct mark *mark, enum settle settle, bool adjoins,
                int64_t now) {
	*mark = (struct mark){.stamp = NO_STAMP, .opened_ns = now};
	if (timer->timing == TIMING_NONE) {
		return true;
	}
	if (!query_ring_reserve(&timer->ring, timer->timing == TIMING_ASYNC ? 2 : 1)) {
		return timer->ring.lost;
	}
	mark->stamp = timer->ring.issued;
	if (timer->timing == TIMING_ASYNC) {
		mark->stamp = adjoins ? timer->ring.issued - 1 : query_ring_stamp(&timer->ring);
		return true;
	}
	if (settle == SETTLE_FINISH && timer->busy) {
		timer->gl->Finish();
		timer->busy = false;
	}
	timer->opened_cpu_ns = timer->busy ? clock_read(CLOCK_THREAD_CPUTIME_ID) : 0;
	timer->inside_ticks = 0;
	mark->opened_ns = clock_now();
	timer->opened_ticks = clock_ticks();
	return true;
}

/* Mesa holds glBegin blocks back until some state changes, and a stamp does not count as
 * that. Setting the list base to what it is does, and changes nothing. */
static void submit_vertices(struct timer *timer) {
	if (timer->vertices_buffered && timer->gl->buffers_vertices) {
		int base = 0;
		timer_call_begin(timer);
		timer->gl->GetIntegerv(GL_LIST_BASE, &base);
		timer->gl->ListBase((unsigned)base);
		timer_call_end(timer);
	}
	timer->vertices_buffered = false;
}

void timer_close(struct timer *timer, struct mark *mark, enum settle settle) {
	if (mark->stamp == NO_STAMP) {
		return;
	}
	submit_vertices(timer);
	if (timer->timing != TIMING_SYNC) {
		query_ring_stamp(&timer->ring);
		return;
	}
	double inside =
	    (double)timer->inside_ticks / (double)max64(clock_ticks() - timer->opened_ticks, 1);
	mark->closed_ns = clock_now();
	mark->inside_ns = (int64_t)(inside * (double)(mark->closed_ns - mark->opened_ns));
	if (timer->busy) {
		/* Time that this thread lost to earlier work is already charged to that work. */
		mark->inside_ns =
		    min64(mark->inside_ns, clock_read(CLOCK_THREAD_CPUTIME_ID) - timer->opened_cpu_ns);
	}
	query_ring_stamp(&timer->ring);
	settle = settle == SETTLE_FLUSH && ++timer->flushes > MAX_FLUSHES ? SETTLE_FINISH : settle;
	if (settle == SETTLE_FINISH) {
		timer->flushes = 0;
		timer->gl->Finish();
	} else if (settle == SETTLE_FLUSH) {
		timer->gl->Flush();
	}
	timer->busy = settle != SETTLE_FINISH;
}

void timer_note_swap(struct timer *timer, int64_t swap_ns) {
	/* After a swap too short to have waited, finished work is luck, and the next frame may overlap.
	 */
	bool may_have_waited = timer->timing == TIMING_SYNC && swap_ns >= SHORTEST_WAIT_NS;
	if (may_have_waited && timer->busy && timer->ring.read < timer->ring.issued) {
		timer->busy = !query_ring_poll(&timer->ring, timer->ring.issued);
	}
}

bool timer_resolve(struct timer *timer, const struct mark *mark, struct event *event) {
	uint64_t first = query_ring_value(&timer->ring, mark->stamp);
	if (first == STAMP_UNKNOWN) {
		return false;
	}
	if (timer->timing == TIMING_SYNC) {
		int64_t done = gpu_clock_to_cpu(&timer->clock, first, mark->closed_ns);
		int64_t behind = done - max64(mark->closed_ns, timer->last_done_ns);
		event->duration_ns = max64(mark->inside_ns, 0) + max64(behind, 0);
		event->start_ns = max64(mark->opened_ns, done - event->duration_ns);
		timer->last_done_ns = done;
		return true;
	}
	uint64_t second = query_ring_value(&timer->ring, mark->stamp + 1);
	event->start_ns = gpu_clock_to_cpu(&timer->clock, first, mark->opened_ns);
	event->duration_ns = gpu_clock_between(&timer->clock, first, second);
	return second != STAMP_UNKNOWN && event->duration_ns >= 0;
}

void timer_round(struct timer *timer, struct event *event) {
	if (timer->timing != TIMING_SYNC) {
		return;
	}
	int64_t tick_ns = timer->floor_ns >= COARSE_TICK_NS ? COARSE_TICK_NS : NS_PER_US;
	int64_t *carry_ns = &timer->carry_ns[event->category];
	int64_t owed_ns = event->duration_ns + *carry_ns;
	event->duration_ns = round_to(max64(owed_ns, 0), tick_ns);
	event->start_ns = round_to(event->start_ns, tick_ns);
	*carry_ns = owed_ns - event->duration_ns;
}

void timer_calibrate(struct timer *timer, struct calibration *calibration) {
	calibration->taken = timer->timing != TIMING_NONE;
	for (int i = 0; i < CALIBRATION_EVENTS && calibration->taken; i++) {
		struct mark *mark = &calibration->marks[i];
		calibration->taken = timer_open(timer, mark, SETTLE_FINISH, false, clock_now());
		timer_close(timer, mark, SETTLE_FINISH);
		calibration->cpu_ns[i] = clock_now() - mark->opened_ns;
	}
}

/* Falls at once and rises slowly: disturbances only ever make a calibration longer. */
static int64_t follow(int64_t old, int64_t measured) {
	return old == 0 || measured < old ? measured : old + (measured - old) / 4;
}

void timer_resolve_calibration(struct timer *timer, const struct calibration *calibration) {
	int64_t floors[CALIBRATION_EVENTS];
	int64_t costs[CALIBRATION_EVENTS];
	for (int i = 0; i < CALIBRATION_EVENTS; i++) {
		struct event event;
		if (!calibration->taken || !timer_resolve(timer, &calibration->marks[i], &event)) {
			return;
		}
		floors[i] = event.duration_ns;
		/* A pair holds a GPU up twice. A software renderer wakes up, and loses its warm caches. */
		costs[i] =
		    max64(2 * event.duration_ns, timer->timing == TIMING_SYNC ? 0 : calibration->cpu_ns[i]);
	}
	timer->floor_ns = follow(timer->floor_ns, small_median(floors, CALIBRATION_EVENTS));
	timer->cost_ns =
	    follow(timer->cost_ns, small_median(costs, CALIBRATION_EVENTS) + BOOKKEEPING_NS);
}
