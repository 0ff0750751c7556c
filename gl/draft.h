#ifndef GL_DRAFT_H
#define GL_DRAFT_H

#include "gl/hunt.h"
#include "gl/timer.h"

#define FRAME_MAX_EVENTS 262144
#define FRAME_MAX_STALLS 16

/* A frame in the making. All zero is blank. */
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

/* Makes it blank, and keeps its memory. */
void draft_clear(struct draft *draft);
void draft_destroy(struct draft *draft);

void draft_add_stall(struct draft *draft, const char *name, enum stall_kind kind, int64_t start_ns,
                     int64_t duration_ns);
void draft_add_allocation(struct draft *draft, enum resource kind, uint64_t bytes, int64_t now);

/* Makes `frame` whole but for its times. Nothing may be added afterwards. */
void draft_seal(struct draft *draft);

#endif
