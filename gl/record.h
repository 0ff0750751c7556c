#ifndef GL_RECORD_H
#define GL_RECORD_H

/* The memory of one frame, from its first call until it is delivered. A record has one owner at a
 * time: the frame builder, then the collector, then the pool. */

#include "gl/sampler.h"
#include "gl/timer.h"
#include "util/array.h"

#define FRAME_MAX_EVENTS 262144
#define FRAME_MAX_STALLS 16

/* What lies behind an event. */
struct event_source {
	struct measurement measurement;
	struct item *item; /* NULL unless all its calls have the same */
};

struct record {
	struct frame frame;
	void *capture; /* the host's: where the frame goes; NULL if it is not recorded */
	ARRAY(struct event) events;
	ARRAY(struct event_source) sources; /* one for each event */
	ARRAY(struct tally_entry) tally;
	ARRAY(struct texture) textures;
	ARRAY(struct fragment_span {
		uint64_t query;
		size_t tally_index;
		uint32_t samples;
	})
	spans;
	struct stall stalls[FRAME_MAX_STALLS];
	struct allocation allocations[RESOURCE_COUNT];
	struct calibration calibration;
	struct frame_plan plan;
	uint32_t extra_events; /* see struct timer_findings */
	unsigned item_epoch;   /* of the table that its items are in */
	uint64_t end_stamp;    /* its stamps all come before this one */
	uint64_t end_query;    /* the same for its fragments */

	/* For the list that it is on. */
	struct record *next;
	uint64_t due;
};

/* Records that are kept for reuse. All zero is empty. */
struct record_pool {
	struct record *spare;
	size_t count;
};

/* A blank record, or NULL when memory is short. */
struct record *record_pool_take(struct record_pool *pool);
void record_pool_return(struct record_pool *pool, struct record *record);
void record_pool_finish(struct record_pool *pool);

void record_destroy(struct record *record);

/* Adds an event of one call, with no stamp. Returns NULL if the frame is full. */
struct event *record_add_event(struct record *record);
void record_remove_event(struct record *record, size_t index);

void record_add_stall(struct record *record, struct stall call);
void record_add_allocation(struct record *record, enum resource kind, uint64_t bytes, int64_t now);

/* Makes `frame` whole but for its times. Nothing may be added afterwards. */
void record_link_lists(struct record *record);

#endif
