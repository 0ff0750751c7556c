#include "gl/recorder_state.h"

#define DRAIN_LIMIT_NS (2 * NS_PER_S)
#define DRAIN_STEP_NS (200 * NS_PER_US)

struct recorder *recorder_create(const struct gl_api *gl, const struct recorder_options *options,
                                 struct counter *counter, const struct recorder_host *host,
                                 void *data, atomic_bool *half_blocks) {
	struct recorder *recorder = calloc(1, sizeof(*recorder));
	if (recorder == NULL) {
		return NULL;
	}
	recorder->gl = *gl;
	recorder->latency = options->latency;
	recorder->host = host;
	recorder->data = data;
	recorder->counter = counter;
	recorder->half_blocks = half_blocks;
	recorder->boundary.option = options->boundary;
	bool sync = options->timing == TIMING_OPTION_AUTO ? gl->software
	                                                  : options->timing == TIMING_OPTION_SYNC;
	timer_init(&recorder->timer, &recorder->gl,
	           gl->no_timer != NULL ? TIMING_NONE
	           : sync               ? TIMING_SYNC
	                                : TIMING_ASYNC);
	governor_init(&recorder->governor, options, sync);
	flight_init(&recorder->flight, &recorder->timer, &recorder->governor, host->deliver, data);
	if (gl->has_disjoint) {
		/* What happened before the first stamp spoils none. */
		int disjoint = 0;
		gl->GetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);
		recorder->flight.disjoint_unseen = disjoint != 0;
	}
	recorder_reset_frame(recorder, clock_now());
	return recorder;
}

void recorder_destroy(struct recorder *recorder) {
	recorder_drain(recorder, false);
	if (recorder->draft != NULL) {
		flight_recycle(&recorder->flight, recorder->draft);
	}
	flight_finish(&recorder->flight);
	timer_finish(&recorder->timer);
	free(recorder);
}

bool recorder_has_unread_stamps(const struct recorder *recorder) {
	const struct query_ring *ring = &recorder->timer.ring;
	return ring->read < ring->issued && !ring->lost;
}

void recorder_release(struct recorder *recorder, bool stays_current) {
	struct timer *timer = &recorder->timer;
	/* Without a flush, sync timing cannot time the open event; and a poll may flush, too. */
	if (recorder->gl.keeps_queue && timer->timing == TIMING_SYNC) {
		recorder_close_event(recorder, false);
	}
	recorder_break(recorder);
	if (stays_current || recorder->gl.keeps_queue || recorder->counter->block != BLOCK_OUTSIDE) {
		return;
	}
	if (timer->timing == TIMING_SYNC && timer->busy && recorder_has_unread_stamps(recorder)) {
		timer->gl->Finish();
		timer->busy = false;
	}
	query_ring_poll(&timer->ring, timer->ring.issued);
	recorder_collect(recorder, UINT64_MAX);
}

void recorder_read_early(struct recorder *recorder) {
	if (recorder->counter->block == BLOCK_OUTSIDE) {
		recorder_collect(recorder, UINT64_MAX);
	}
}

void recorder_drain(struct recorder *recorder, bool current) {
	struct timer *timer = &recorder->timer;
	current &= recorder->counter->block != BLOCK_INSIDE;
	/* No flush: the window may be gone, and polling sends the stamp on its way. */
	recorder->event.settle = SETTLE_NOT;
	recorder_close_event(recorder, current && recorder_may_stamp(recorder));
	if (recorder->frame.begun) {
		int64_t now = clock_now();
		recorder_launch_draft(recorder, BOUNDARY_EXIT, 0, now);
		recorder_reset_frame(recorder, now);
	}
	int64_t deadline = clock_now() + DRAIN_LIMIT_NS;
	while (current && !query_ring_poll(&timer->ring, timer->ring.issued) &&
	       clock_now() < deadline) {
		clock_sleep(DRAIN_STEP_NS);
	}
	if (current) {
		recorder_collect(recorder, UINT64_MAX);
	}
	if (!flight_deliver_all(&recorder->flight)) {
		recorder->host->warn(
		    recorder->data,
		    "the last timestamps of a context could not be read; those frames have no GPU times");
	}
}

void recorder_abandon(struct recorder *recorder) {
	flight_abandon(&recorder->flight);
}

void recorder_knock(struct recorder *recorder) {
	atomic_store_explicit(&recorder->knocked, true, memory_order_relaxed);
	counter_shut(recorder->counter);
}

bool recorder_owns_query(const struct recorder *recorder, unsigned name) {
	return query_ring_owns(&recorder->timer.ring, name);
}

void recorder_yield_query(struct recorder *recorder, unsigned name) {
	if (recorder->counter->block != BLOCK_INSIDE) {
		query_ring_yield(&recorder->timer.ring, name, recorder->list != LIST_NONE);
	}
}

bool recorder_share_disjoint(struct recorder *recorder, bool disjoint) {
	if (disjoint) {
		flight_void(&recorder->flight);
		recorder->timer.clock.known = false;
		recorder_void_draft(recorder);
	}
	disjoint |= recorder->flight.disjoint_unseen;
	recorder->flight.disjoint_unseen = false;
	return disjoint;
}

void recorder_note_multiview(struct recorder *recorder) {
	if (recorder->gl.has_multiview_timer || recorder->timer.timing == TIMING_NONE) {
		return;
	}
	recorder_break(recorder);
	recorder_close_event(recorder, false);
	flight_void(&recorder->flight);
	recorder->timer.timing = TIMING_NONE;
	if (recorder->draft != NULL) {
		recorder->draft->frame.timing = TIMING_NONE;
	}
	recorder->host->warn(recorder->data, "the program uses OVR_multiview, where this driver's "
	                                     "timestamps are undefined; that context has no GPU times");
}
