#ifndef GL_TIMER_METHOD_H
#define GL_TIMER_METHOD_H

/* What a way of timing provides, and what it has to work with. Only for timer*.c. */

#include "gl/gpu_clock.h"
#include "gl/query_ring.h"
#include "gl/timer_types.h"

/* A method with state of its own puts this first in a larger struct, which starts all zero. */
struct timer {
	const struct timer_method *method;
	struct gl_api gl;
	struct query_ring ring;
	struct gpu_clock clock;
	struct timer_cost cost;
	int64_t flushing_ns;
	bool disjoint_unseen; /* we took a disjoint event that the program has yet to see */
};

/* The functions are those of timer.h. */
struct timer_method {
	struct timer_traits traits;
	size_t size;     /* of its struct */
	unsigned stamps; /* that one event takes at most; with none, the functions are never called */
	void (*begin)(struct timer *timer, struct measurement *measurement, struct timer_start start);
	void (*lap)(struct timer *timer, struct measurement *measurement);
	void (*end)(struct timer *timer, struct measurement *measurement, struct timer_stop stop);
	void (*notify)(struct timer *timer, enum timer_notice notice, int64_t ns); /* may be NULL */
	bool (*resolve)(struct timer *timer, const struct measurement *measurement, struct event *event,
	                struct timer_findings *findings);
};

/* For GPUs: the time between a stamp before the event and one after it. Never waits. */
extern const struct timer_method timer_async;

/* For renderers that work on the CPU: the time inside the event's calls, plus the time from the
 * flush that ends it until a stamp behind it has passed. What the program does between the calls is
 * thereby left out. */
extern const struct timer_method timer_sync;

#endif
