#ifndef GL_FLIGHT_H
#define GL_FLIGHT_H

/* The frames of one context, from their first call until their stamps have arrived. */

#include <pthread.h>

#include "gl/draft.h"
#include "gl/governor.h"

#define FLIGHT_MAX_FRAMES 1024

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

#endif
