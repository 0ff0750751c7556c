#ifndef GL_PENDING_H
#define GL_PENDING_H

/* The frames that have ended and wait for their stamps. Owns their order, and nothing else. */

#include "gl/record.h"

/* All zero is empty. */
struct pending_frames {
	struct record *oldest, *newest;
	size_t count;
};

/* The frame is worth a look once the context has ended `due` frames. */
static inline void pending_push(struct pending_frames *pending, struct record *record,
                                uint64_t due) {
	record->next = NULL;
	record->due = due;
	if (pending->count++ == 0) {
		pending->oldest = record;
	} else {
		pending->newest->next = record;
	}
	pending->newest = record;
}

/* The oldest frame if it is due, else NULL. */
static inline struct record *pending_due(const struct pending_frames *pending,
                                         uint64_t frames_ended) {
	return pending->count > 0 && pending->oldest->due <= frames_ended ? pending->oldest : NULL;
}

/* Removes the oldest frame, and returns it. */
static inline struct record *pending_pop(struct pending_frames *pending) {
	struct record *record = pending->oldest;
	pending->oldest = record->next;
	pending->count--;
	return record;
}

#endif
