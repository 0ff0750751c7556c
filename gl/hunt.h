#ifndef GL_HUNT_H
#define GL_HUNT_H

/* Finds the costly calls inside merged runs. The costliest run is cut into parts, then its
 * costliest part, and so on. A single call that matters is pinned: timed alone from then on,
 * as often as the budget allows. Calls are known by their position in the frame. */

#include "report/frame.h"

#define HUNT_PARTS 4
#define HUNT_MAX_PINS 6

/* What a frame was asked to do, kept with it until its times arrive. */
struct hunt_ticket {
	uint64_t frame;
	bool pins, cuts;
};

struct pin {
	uint32_t position;
	uint64_t timed_in; /* the frame that last timed it alone */
};

/* All zero is ready. */
struct hunt {
	uint32_t first, end; /* the range being searched; empty between hunts */
	uint64_t began_in, rest_until;
	bool on_trail; /* the range stood out, so the next step is taken even on credit */
	double debt;   /* in events; no new hunt starts until it is paid */
	bool waiting;  /* a frame with cuts is in flight */
	struct pin pins[HUNT_MAX_PINS];
	int pin_count;
};

/* Chooses what frame number `frame` does with up to `*events` extra events, and takes them. */
struct hunt_ticket hunt_plan(struct hunt *hunt, uint64_t frame, double *events);

/* The first position after `position` at which the ticket's frame needs a new event. */
uint32_t hunt_next_cut(const struct hunt *hunt, struct hunt_ticket ticket, uint32_t position);

struct pin *hunt_pin_at(struct hunt *hunt, uint32_t position);

/* Learns from a frame whose events add up to `total_ns`. */
void hunt_learn(struct hunt *hunt, struct hunt_ticket ticket, const struct frame *frame,
                int64_t total_ns);

#endif
