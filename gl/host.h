#ifndef GL_HOST_H
#define GL_HOST_H

/* What the measuring of a context needs from the code around it. */

#include "gl/call.h"
#include "gl/items.h"

struct host_functions {
	/* Numbers a frame that is starting. */
	uint64_t (*number_frame)(void *data);
	/* Where that frame goes, or NULL to leave it unrecorded. */
	void *(*admit_frame)(void *data, uint64_t number);
	/* Whether the next frame is likely to be admitted. */
	bool (*expects_frame)(void *data);
	/* The call's item in `items`, or NULL if there is no room for it. */
	struct item *(*identify)(void *data, const struct call *call, struct item_table *items);
	/* For a frame that is ending on the calling thread. */
	struct usage (*usage)(int64_t frame_ns, int64_t now);
	/* Shown each admitted frame as it ends, before its GPU times have come. It may set the members
	 * that are the host's to know. */
	void (*expect)(void *data, void *capture, struct frame *frame);
	/* Receives each admitted frame once, in order, and only for the length of the call. Its times
	 * are on CLOCK_MONOTONIC. */
	void (*deliver)(void *data, void *capture, const struct frame *frame);
	/* `problem` is static text that names what cannot be measured, and why. */
	void (*warn)(const char *problem);
};

struct host {
	const struct host_functions *call;
	void *data;
};

#endif
