#include "gl/timer.h"

#include <GL/gl.h>

#include "gl/timer_method.h"
#include "util/clock.h"
#include "util/scope.h"

/* Recording an event, reading its stamps and queueing it for the writer. */
#define BOOKKEEPING_NS 400
#define COST_MEMORY 8 /* frames */

static const struct timer_method timer_none = {
    .traits = {TIMING_NONE, .call_cost_ns = 2},
    .size = sizeof(struct timer),
};

static const struct timer_method *choose_method(const struct gl_api *gl,
                                                enum timing_option option) {
	if (gl->no_timer != NULL) {
		return &timer_none;
	}
	bool sync =
	    option == TIMING_OPTION_AUTO ? gl->traits & TRAIT_SOFTWARE : option == TIMING_OPTION_SYNC;
	return sync ? &timer_sync : &timer_async;
}

static bool takes_stamps(const struct timer *timer) {
	return timer->method->stamps > 0;
}

struct timer *timer_create_for(const struct gl_api *gl, enum timing_option option) {
	const struct timer_method *method = choose_method(gl, option);
	struct timer *timer = calloc(1, method->size);
	if (timer == NULL) {
		return NULL;
	}
	*timer = (struct timer){.method = method, .gl = *gl, .ring.gl = &timer->gl};
	if (takes_stamps(timer)) {
		gpu_clock_init(&timer->clock, &timer->gl);
	} else {
		timer->cost.event_ns = BOOKKEEPING_NS;
	}
	/* What happened before the first stamp spoils none. */
	(void)timer_take_disjoint(timer);
	timer_refresh_clock(timer);
	return timer;
}

void timer_destroy(struct timer *timer) {
	query_ring_finish(&timer->ring);
	free(timer);
}

const struct timer_traits *timer_traits(const struct timer *timer) {
	return &timer->method->traits;
}

unsigned timer_caveats(const struct timer *timer) {
	unsigned traits = timer->method == &timer_async ? timer->gl.traits : 0;
	return (traits & TRAIT_COMPUTE_APART ? CAVEAT_COMPUTE_UNTIMED : 0) |
	       (traits & TRAIT_LATE_BARRIERS ? CAVEAT_LATE_BARRIERS : 0) |
	       (traits & TRAIT_TILER ? CAVEAT_WHOLE_PASSES : 0);
}

struct timer_cost timer_cost(const struct timer *timer) {
	return timer->cost;
}

bool timer_is_lost(const struct timer *timer) {
	return timer->ring.lost;
}

bool timer_begin(struct timer *timer, struct measurement *measurement, struct timer_start start) {
	*measurement = (struct measurement){.stamp = NO_STAMP, .began_ns = clock_now()};
	if (!takes_stamps(timer)) {
		return true;
	}
	NO_CANCELLING();
	if (!query_ring_reserve(&timer->ring, timer->method->stamps)) {
		return timer->ring.lost;
	}
	timer->method->begin(timer, measurement, start);
	return true;
}

/* Mesa holds glBegin blocks back until some state changes, and a stamp does not count as that.
 * Deleting no textures does, and unlike reading state it does not wait for a driver's thread.
 * Returns the ticks taken. */
int64_t timer_submit_vertices(const struct timer *timer) {
	const struct gl_api *gl = &timer->gl;
	if (!gl->buffers_vertices) {
		return 0;
	}
	int64_t began = clock_ticks();
	gl->DeleteTextures(0, &(unsigned){0});
	return clock_ticks() - began;
}

void timer_end(struct timer *timer, struct measurement *measurement, struct timer_stop stop) {
	if (measurement->stamp == NO_STAMP) {
		return;
	}
	NO_CANCELLING();
	stop.inside_ticks += stop.has_vertices ? timer_submit_vertices(timer) : 0;
	measurement->ended_ns = clock_now();
	timer->method->end(timer, measurement, stop);
}

void timer_lap(struct timer *timer, struct measurement *measurement, bool has_vertices) {
	NO_CANCELLING();
	/* This lap's last stamp, and the next one's two. */
	if (measurement->stamp == NO_STAMP || !query_ring_reserve(&timer->ring, 3)) {
		return;
	}
	if (has_vertices) {
		timer_submit_vertices(timer);
	}
	measurement->ended_ns = clock_now();
	timer->method->lap(timer, measurement);
	measurement->laps++;
}

int64_t timer_take_flushing_time(struct timer *timer) {
	int64_t ns = timer->flushing_ns;
	timer->flushing_ns = 0;
	return ns;
}

void timer_notify(struct timer *timer, enum timer_notice notice, int64_t ns) {
	if (timer->method->notify != NULL) {
		NO_CANCELLING();
		timer->method->notify(timer, notice, ns);
	}
}

uint64_t timer_next_stamp(const struct timer *timer) {
	return timer->ring.issued;
}

bool timer_poll(struct timer *timer, uint64_t end) {
	NO_CANCELLING();
	return query_ring_poll(&timer->ring, end);
}

bool timer_has_read(const struct timer *timer, uint64_t end) {
	return end <= timer->ring.read;
}

void timer_refresh_clock(struct timer *timer) {
	if (takes_stamps(timer) && !timer->ring.lost) {
		NO_CANCELLING();
		gpu_clock_refresh(&timer->clock, clock_now());
	}
}

bool timer_resolve(struct timer *timer, const struct measurement *measurement, struct event *event,
                   struct timer_findings *findings) {
	findings->stamping_ns += BOOKKEEPING_NS;
	return measurement->stamp == NO_STAMP ||
	       timer->method->resolve(timer, measurement, event, findings);
}

void timer_learn_cost(struct timer *timer, const struct timer_findings *findings) {
	int64_t *event_ns = &timer->cost.event_ns;
	if (*event_ns > 0 && findings->extra_events > 0) {
		int64_t each_ns = findings->cost_ns / findings->extra_events + BOOKKEEPING_NS;
		/* A frame in which the thread lost its core says little. */
		*event_ns += (min64(each_ns, 2 * *event_ns) - *event_ns) / COST_MEMORY;
	}
}

void timer_release_stamps(struct timer *timer, uint64_t end) {
	query_ring_release(&timer->ring, end);
}

void timer_calibrate(struct timer *timer, struct calibration *calibration) {
	calibration->taken = takes_stamps(timer);
	for (int i = 0; i < CALIBRATION_EVENTS && calibration->taken; i++) {
		struct measurement *each = &calibration->measurements[i];
		calibration->taken = timer_begin(timer, each, (struct timer_start){.isolated = true}) &&
		                     each->stamp != NO_STAMP;
		timer_end(timer, each, (struct timer_stop){.cause = END_BREAK});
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
		struct event event = {0};
		struct timer_findings findings = {0};
		if (!calibration->taken ||
		    !timer_resolve(timer, &calibration->measurements[i], &event, &findings)) {
			return;
		}
		floors[i] = event.duration_ns;
		costs[i] = findings.cost_ns + findings.stamping_ns;
	}
	struct timer_cost *cost = &timer->cost;
	cost->floor_ns = follow(cost->floor_ns, small_median(floors, CALIBRATION_EVENTS));
	if (cost->event_ns == 0) {
		cost->event_ns = max64(small_median(costs, CALIBRATION_EVENTS), 2 * cost->floor_ns);
	}
}

bool timer_take_disjoint(struct timer *timer) {
	int disjoint = 0;
	if (timer->gl.has_disjoint && !timer->ring.lost) {
		NO_CANCELLING();
		timer->gl.GetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);
	}
	if (disjoint != 0) {
		timer->disjoint_unseen = true;
		gpu_clock_forget(&timer->clock);
	}
	return disjoint != 0;
}

bool timer_share_disjoint(struct timer *timer, bool disjoint) {
	if (disjoint) {
		gpu_clock_forget(&timer->clock);
	}
	disjoint |= timer->disjoint_unseen;
	timer->disjoint_unseen = false;
	return disjoint;
}

bool timer_fails_with_multiview(const struct timer *timer) {
	return takes_stamps(timer) && !timer->gl.has_multiview_timer;
}

void timer_disable(struct timer *timer) {
	timer->method = &timer_none;
}

bool timer_owns_query(const struct timer *timer, unsigned name) {
	return query_ring_owns(&timer->ring, name);
}

void timer_yield_query(struct timer *timer, unsigned name, bool later) {
	NO_CANCELLING();
	query_ring_yield(&timer->ring, name, later);
}
