#ifndef GL_TIMER_H
#define GL_TIMER_H

/* Times the events of one context, one at a time.
 *
 * async: the time between a stamp before the event and one after it.
 * sync:  for renderers that work on the CPU. The time inside the event's calls, plus the
 *        time from the flush that ends it until a stamp behind it has passed. What the
 *        program does between the calls is thereby left out. */

#include "gl/gpu_clock.h"
#include "gl/query_ring.h"
#include "report/frame.h"
#include "util/clock.h"

#define NO_STAMP UINT64_MAX
#define CALIBRATION_EVENTS 5

/* What is needed to work out an event's time, once its stamps have arrived. */
struct mark {
	uint64_t stamp; /* the first of them, or NO_STAMP */
	int64_t opened_ns, closed_ns, inside_ns;
};

/* Empty events, which show what an event costs on this driver. */
struct calibration {
	struct mark marks[CALIBRATION_EVENTS];
	int64_t cpu_ns[CALIBRATION_EVENTS];
	bool taken;
};

/* How sync timing ends an event. A flush is enough for rasterising, and lets it overlap the
 * program's next calls as it would without glprof. Compute needs the wait. */
enum settle { SETTLE_FLUSH, SETTLE_FINISH, SETTLE_NOT };

struct timer {
	const struct gl_api *gl;
	enum timing timing;
	struct query_ring ring;
	struct gpu_clock clock;
	int64_t cost_ns;  /* of one event, to the program; 0 until calibrated */
	int64_t floor_ns; /* what an empty event measures */
	bool vertices_buffered;
	/* sync timing */
	bool busy;        /* flushed work may be unfinished */
	unsigned flushes; /* ours, since the last wait or the frame's start */
	int64_t opened_ticks, inside_ticks, opened_cpu_ns, last_done_ns;
	int64_t carry_ns[CATEGORY_COUNT];
};

void timer_init(struct timer *timer, const struct gl_api *gl, enum timing timing);
void timer_finish(struct timer *timer);

/* Returns false if the ring is full. An event that `adjoins` the last, with nothing of the
 * program's in between, starts at that one's closing stamp. */
bool timer_open(struct timer *timer, struct mark *mark, enum settle settle, bool adjoins,
                int64_t now);
void timer_close(struct timer *timer, struct mark *mark, enum settle settle);

/* A software renderer's swap may or may not have waited for the frame; this finds out. */
void timer_note_swap(struct timer *timer, int64_t swap_ns);

/* Around each of the open event's calls. */
static inline void timer_call_begin(struct timer *timer) {
	if (timer->timing == TIMING_SYNC) {
		timer->inside_ticks -= clock_ticks();
	}
}

static inline void timer_call_end(struct timer *timer) {
	if (timer->timing == TIMING_SYNC) {
		timer->inside_ticks += clock_ticks();
	}
}

/* Fills in an event's times. Call in the order of the events; false if a stamp is unusable. */
bool timer_resolve(struct timer *timer, const struct mark *mark, struct event *event);

/* Sync timing waits for threads to wake, so digits finer than `floor_ns` are noise, and would be a
 * fifth of the file. What an event loses goes to the next of its category: sums stay true. */
void timer_round(struct timer *timer, struct event *event);

void timer_calibrate(struct timer *timer, struct calibration *calibration);
void timer_resolve_calibration(struct timer *timer, const struct calibration *calibration);

#endif
