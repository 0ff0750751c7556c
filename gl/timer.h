#ifndef GL_TIMER_H
#define GL_TIMER_H

/* Times the events of one context, one at a time. Owns its stamps, its GPU clock, every flush and
 * wait that glprof adds, and disjoint events. timer_create_for() picks one of the methods in
 * timer_method.h; other code goes by the traits. Unless noted, the context must be current. */

#include "gl/api.h"
#include "gl/options.h"
#include "gl/timer_types.h"

#define CALIBRATION_EVENTS 5

struct timer;

/* Empty events, which show what an event costs on this driver. */
struct calibration {
	struct measurement measurements[CALIBRATION_EVENTS];
	bool taken;
};

/* Copies `gl`. NULL when memory is short. Destroying calls no GL. */
struct timer *timer_create_for(const struct gl_api *gl, enum timing_option option);
void timer_destroy(struct timer *timer);

/* These four call no GL. */
const struct timer_traits *timer_traits(const struct timer *timer);
unsigned timer_caveats(const struct timer *timer); /* that its driver can give a frame */
struct timer_cost timer_cost(const struct timer *timer);
bool timer_is_lost(const struct timer *timer);

/* Returns false if no more stamps can be held. */
bool timer_begin(struct timer *timer, struct measurement *measurement, struct timer_start start);
void timer_end(struct timer *timer, struct measurement *measurement, struct timer_stop stop);

/* Keeps the GPU's idle time out of the open event: stamps, flushes, and stamps again. Between two
 * flushes that are close enough the driver submits nothing by itself, so each lap reaches the GPU
 * whole. Only for timers with that trait. */
void timer_lap(struct timer *timer, struct measurement *measurement, bool has_vertices);

/* The time that the flushes of laps have taken since the last call. */
int64_t timer_take_flushing_time(struct timer *timer);

void timer_notify(struct timer *timer, enum timer_notice notice, int64_t ns);

/* Stamps are numbered in the order in which they are taken; this is the next number. */
uint64_t timer_next_stamp(const struct timer *timer);

/* Reads all stamps before `end` if they have arrived, and returns whether they have. No waiting. */
bool timer_poll(struct timer *timer, uint64_t end);

/* Whether polling has nothing more to give up to `end`. Calls no GL. */
bool timer_has_read(const struct timer *timer, uint64_t end);

/* Keeps the GPU's clock mapped to the CPU's. Call before resolving. */
void timer_refresh_clock(struct timer *timer);

/* Fills in an event's times. Call in the order of the events; false if a stamp is unusable.
 * Neither calls GL. */
bool timer_resolve(struct timer *timer, const struct measurement *measurement, struct event *event,
                   struct timer_findings *findings);
void timer_release_stamps(struct timer *timer, uint64_t end);

/* Brings the cost of an event up to date with what a frame's were found to cost. */
void timer_learn_cost(struct timer *timer, const struct timer_findings *findings);

void timer_calibrate(struct timer *timer, struct calibration *calibration);
void timer_resolve_calibration(struct timer *timer, const struct calibration *calibration);

/* Whether a disjoint event has spoilt the stamps that are not yet resolved. */
bool timer_take_disjoint(struct timer *timer);

/* Reading GL_GPU_DISJOINT_EXT clears it. Given what the driver just told the program, returns what
 * the program must see. */
bool timer_share_disjoint(struct timer *timer, bool disjoint);

/* The program renders to several views at once. Returns true if that ends all timing. */
bool timer_fails_with_multiview(const struct timer *timer);
void timer_disable(struct timer *timer);

/* Query names: see query_ring_owns() and query_ring_yield(). */
bool timer_owns_query(const struct timer *timer, unsigned name);
void timer_yield_query(struct timer *timer, unsigned name, bool later);

/* Has the driver start on the glBegin blocks that it holds back. */
int64_t timer_submit_vertices(const struct timer *timer);

#endif
