#ifndef GL_QUERY_RING_H
#define GL_QUERY_RING_H

#include "gl/api.h"
#include "util/array.h"

#define QUERY_RING_CAP ((uint64_t)1 << 21)
#define STAMP_UNKNOWN UINT64_MAX

/* Timestamp queries of one context, reused once their results are released. Stamps are
 * numbered from 0 in the order in which they were taken. All zero but for `gl` is empty.
 * Call only while that context is current. Never waits for the GPU. */
struct query_ring {
	const struct gl_api *gl;
	struct query_slot *slots;
	uint64_t capacity; /* a power of two */
	uint64_t released, read, issued;
	void *fence; /* where a poll blocks: behind the stamps before `fenced` */
	uint64_t fenced, passed;
	bool lost;               /* the driver stopped answering, as a lost context does */
	ARRAY(uint8_t) owned;    /* a bit for each small name of ours */
	ARRAY(unsigned) claimed; /* names that we must leave to the program */
};

/* Calls no GL: the queries die with their context. */
void query_ring_finish(struct query_ring *ring);

/* Makes sure that `count` more stamps can be taken. Returns false at the cap. */
bool query_ring_reserve(struct query_ring *ring, unsigned count);

/* Stamps the command stream, and returns the stamp's number. Needs a reservation. */
uint64_t query_ring_stamp(struct query_ring *ring);

/* The same for a query that the caller ends, and must end before it is polled. */
uint64_t query_ring_begin(struct query_ring *ring, unsigned target);

/* Reads all stamps before `end` if they have arrived, and returns whether they have. */
bool query_ring_poll(struct query_ring *ring, uint64_t end);

/* The result of a stamp that is read and not yet released, or STAMP_UNKNOWN. */
uint64_t query_ring_value(const struct query_ring *ring, uint64_t stamp);

/* A number that the ring's user keeps with a stamp until it is released; 0 at first. */
void query_ring_set_note(struct query_ring *ring, uint64_t stamp, int64_t note);
int64_t query_ring_note(const struct query_ring *ring, uint64_t stamp);

/* Gives the stamps before `end` back, whether they were read or not. */
void query_ring_release(struct query_ring *ring, uint64_t end);

bool query_ring_owns(const struct query_ring *ring, unsigned name);

/* Gives up a name that the program is about to use without having generated it.
 * `later` is for a use that is only being compiled into a display list. */
void query_ring_yield(struct query_ring *ring, unsigned name, bool later);

#endif
