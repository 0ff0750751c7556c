#ifndef PRELOAD_TRACK_STATE_H
#define PRELOAD_TRACK_STATE_H

/* The part of a context's state that says what a call is. It is followed from the program's own
 * calls: asking the driver would make a threaded one catch up, on every draw. */

#include "preload/track/objects.h"
#include "report/frame.h"

#define MAX_TEXTURE_UNITS 192
#define TEXTURE_TARGETS 10
#define BUFFER_TARGETS 13
#define VERTEX_ARRAY_SLOTS 256
#define MAX_GROUP_DEPTH 64
#define NAME_CACHE_SIZE 1024

/* Everything that decides an event's program. */
struct shading {
	unsigned program, pipeline;
	unsigned assembly[2]; /* vertex and fragment; 0 unless enabled */
	unsigned texture;     /* the last one bound to unit 0 */
};

struct bindings {
	struct shading shading;
	struct shading event_shading; /* that of the open event's first call */
	unsigned assembly_bound[2];
	bool assembly_enabled[2];
	unsigned unit, renderbuffer, vertex_array;
	unsigned draw_framebuffer, read_framebuffer;
	struct size viewport;
	unsigned buffers[BUFFER_TARGETS];
	unsigned element_buffers[VERTEX_ARRAY_SLOTS]; /* by vertex array, which owns that binding */
	unsigned textures[MAX_TEXTURE_UNITS][TEXTURE_TARGETS];
};

enum group_kind { GROUP_DEBUG, GROUP_MARKER, GROUP_ZONE };

struct group {
	enum group_kind kind;
	const char *name, *path;
	const char *own_location, *location; /* the second is inherited where the first is NULL */
};

struct cached_name {
	struct cache_key {
		uint64_t kind, site;
		struct shading shading;
		unsigned number;
	} key;
	unsigned generation;
	const char *name, *label;
};

/* The last call of a category that was identified; the next is often like it. */
struct last_call {
	struct call_key {
		uint64_t site;
		struct shading shading;
		struct size window;
		unsigned list, framebuffer, generation;
	} key;
	const char *site, *target, *program, *label;
};

_Static_assert(sizeof(struct call_key) == 48,
               "keys are compared as bytes, so they must have no padding");

struct tracking {
	struct object_table *shared, *own;
	struct group groups[MAX_GROUP_DEPTH];
	unsigned depth, overflow;
	struct size window, window_this_frame;
	struct last_call last_calls[CATEGORY_COUNT];
	struct cached_name *cache; /* NAME_CACHE_SIZE entries, made with the first event */
};

bool tracking_init(struct tracking *tracking, struct tracking *shared);

/* Returns the bytes of GPU memory that went with it. */
int64_t tracking_finish(struct tracking *tracking);

/* Returns the table for that kind of object, locked. */
struct object_table *tracking_lock(struct tracking *tracking, enum object_kind kind);

static inline void tracking_unlock(struct object_table *table) {
	pthread_mutex_unlock(&table->lock);
}

#endif
