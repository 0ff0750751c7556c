#ifndef GL_COLLECTOR_H
#define GL_COLLECTOR_H

/* Owns the frames that have ended. When a frame's stamps have arrived, it works out the times,
 * hands the frame to the host, and lets the sampler learn from it. */

#include <pthread.h>

#include "gl/fragments.h"
#include "gl/host.h"
#include "gl/pending.h"

#define MAX_PENDING_FRAMES 1024
#define ALL_DUE UINT64_MAX /* for `frames_ended` */

struct collector {
	struct host host;
	struct timer *timer;
	struct fragment_counter *fragments;
	struct sampler *sampler;
	struct record_pool *pool;
	const struct item_table *items;
	pthread_mutex_t lock; /* keeps frames in order against collector_abandon() */
	struct pending_frames pending;
};

void collector_init(struct collector *collector, struct host host, struct timer *timer,
                    struct fragment_counter *fragments, struct sampler *sampler,
                    struct record_pool *pool, const struct item_table *items);
void collector_finish(struct collector *collector);

/* Takes the record over. It is first polled once the context has ended `due` frames. */
void collector_add(struct collector *collector, struct record *record, uint64_t due);

/* Delivers the frames that are due and whose stamps have arrived. Never waits.
 * Returns true if a disjoint event took the times of all pending frames. */
bool collector_poll(struct collector *collector, uint64_t frames_ended);

/* Delivers every frame, with times where its stamps were read. Calls no GL. */
void collector_deliver_all(struct collector *collector);

/* Takes the times of all pending frames away. */
void collector_discard_times(struct collector *collector);

/* Delivers every frame, without GPU times. Calls no GL, and is safe from any thread. */
void collector_abandon(struct collector *collector);

#endif
