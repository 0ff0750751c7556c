#ifndef GL_FLIGHT_H
#define GL_FLIGHT_H

/* The frames of one context, from their first call until their stamps have arrived. */

#include <pthread.h>

#include "gl/governor.h"
#include "gl/timer.h"

#define FLIGHT_MAX_FRAMES 1024
#define FRAME_MAX_EVENTS 262144
#define FRAME_MAX_STALLS 16

struct draft {
	struct draft *next;
	struct frame frame;
	void *capture; /* the host's: where the frame goes */
	ARRAY(struct event) events;
	ARRAY(struct mark) marks;
	struct stall stalls[FRAME_MAX_STALLS];
	struct allocation allocations[RESOURCE_COUNT];
	struct calibration calibration;
	struct hunt_ticket ticket;
	uint64_t end_stamp, due; /* `due` counts the context's frames */
};

/* Receives each frame once, in order. The frame is only lent. */
typedef void flight_sink(void *data, void *capture, const struct frame *frame);

struct flight {
	struct timer *timer;
	struct governor *governor;
	flight_sink *sink;
	void *data;
	pthread_mutex_t lock; /* only against flight_abandon() */
	struct draft *oldest, *newest, *spare;
	size_t count, spare_count;
	bool disjoint_unseen; /* we took a disjoint event that the program has yet to see */
	bool gave_up;         /* on a frame whose stamps did not arrive */
};

void flight_init(struct flight *flight, struct timer *timer, struct governor *governor,
                 flight_sink *sink, void *data);
void flight_finish(struct flight *flight);

/* A blank draft, or NULL when memory is short. Give it back with launch or recycle. */
struct draft *flight_new_draft(struct flight *flight);
void flight_launch(struct flight *flight, struct draft *draft);
void flight_recycle(struct flight *flight, struct draft *draft);

/* Passes on the frames that are due at `frame` and whose stamps have arrived. Never waits.
 * Returns true if a disjoint event voided the frames in flight. */
bool flight_collect(struct flight *flight, uint64_t frame);

/* Passes on every frame, with times where its stamps were read, and returns whether all were.
 * Calls no GL. */
bool flight_deliver_all(struct flight *flight);

/* Takes the times of all frames in flight away. */
void flight_void(struct flight *flight);

/* Passes on every frame, without GPU times. Calls no GL, and is safe from any thread. */
void flight_abandon(struct flight *flight);

void draft_add_stall(struct draft *draft, const char *name, enum stall_kind kind, int64_t start_ns,
                     int64_t duration_ns);
void draft_add_allocation(struct draft *draft, enum resource kind, uint64_t bytes, int64_t now);

#endif
