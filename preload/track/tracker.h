#ifndef PRELOAD_TRACK_TRACKER_H
#define PRELOAD_TRACK_TRACKER_H

/* Owns the part of one context's state that says what a call is. The other files of this folder are
 * its methods, by topic. The state is followed from the program's own calls: asking the driver
 * would make a threaded one catch up, on every draw. */

#include "gl/recorder.h"
#include "preload/base/names.h"
#include "preload/base/process.h"
#include "preload/track/objects.h"
#include "preload/track/sites.h"

#define MAX_TEXTURE_UNITS 192
#define TEXTURE_TARGETS 10
#define BUFFER_TARGETS 13
#define MAX_SAMPLER_UNITS 16
#define MAX_VIEWPORTS 16
#define MAX_GROUP_DEPTH 64

/* Everything that decides an event's program. */
struct shading {
	unsigned program, pipeline;
	unsigned assembly[2]; /* vertex and fragment; 0 unless enabled */
	unsigned texture;     /* the last one bound to unit 0 */
};

/* What glPixelStore has set; 0 until then. */
struct unpacking {
	unsigned row_length, skip_rows, skip_pixels, alignment;
};

/* What the program has switched on around its draws. */
enum mode {
	MODE_FEEDBACK = 1,
	MODE_SELECTION = 2,
	MODE_CONDITIONAL = 4,
	MODE_MULTIVIEW = 8,      /* these two at any time so far */
	MODE_INDEXED_BOXES = 16, /* a viewport or a scissor was set by its index */
	/* These are only hints: neither a display list nor glPopAttrib is followed. */
	MODE_DEPTH_TEST = 32,
	MODE_STENCIL_TEST = 64,
	MODE_STENCIL_WRITTEN = 128,
	MODE_STENCIL_NEEDED = 256, /* the test fails where the buffer has 0 */
};

/* What experiments change for one call, and put back. */
struct raster {
	int viewport[4], scissor[4];
	bool blends; /* which they only read */
	bool scissors;
	unsigned depth_test;
	bool is_reversed; /* the last test that had a direction let the greater depth win */
	bool is_known;    /* else the driver must be asked */
};

struct bindings {
	struct shading shading;
	unsigned assembly_bound[2];
	bool assembly_enabled[2];
	unsigned unit, units_used, renderbuffer, vertex_array;
	unsigned draw_framebuffer, read_framebuffer;
	struct size viewport, other_viewports; /* how far they reach */
	struct raster raster;
	struct unpacking unpacking;
	unsigned modes;
	int open_queries; /* but for timers */
	unsigned buffers[BUFFER_TARGETS];
	ARRAY(unsigned) element_buffers; /* by vertex array, which owns that binding */
	unsigned samplers[MAX_SAMPLER_UNITS];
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
	struct size size; /* of a target, where it is known */
};

struct tracker {
	struct fast_path *fast_path; /* is told when a call would differ from the open event */
	const struct process *process;
	struct names *names;
	_Atomic int64_t *gpu_bytes;
	struct recorder *recorder; /* is told of passes and allocations */

	bool compiling;      /* state changes go into a display list, and do not happen */
	bool names_textures; /* items have KEY_TEXTURE */
	uint64_t uploaded_bytes;
	struct bindings bindings;
	struct known_target {
		unsigned texture, generation, target;
	} known_targets[256]; /* of textures that were bound by name alone */
	uint64_t last_filled; /* a texture and its generation: more uploads to it need no lock */
	struct object_table *shared, *own;
	struct group groups[MAX_GROUP_DEPTH];
	unsigned depth, overflow;
	struct size window, window_this_frame;
	uint64_t
	    scope; /* a digest of the last identified call's target and group; 0 if that is stale */
	struct identity_cache *cache; /* made with the first call */
};

/* Set the first four members, and zero the rest, before this. `sharing` is the tracker of a context
 * whose objects this one shares, or NULL. */
bool tracker_init(struct tracker *tracker, struct tracker *sharing);
void tracker_finish(struct tracker *tracker);

/* Only the functions of bindings.h may be called before this. */
void tracker_start(struct tracker *tracker, struct recorder *recorder, struct size viewport);

static inline void tracker_set_compiling(struct tracker *tracker, bool compiling) {
	tracker->compiling = compiling;
}

/* Returns the table for that kind of object, locked. */
struct object_table *tracker_lock(struct tracker *tracker, enum object_kind kind);

static inline void tracker_unlock(struct object_table *const *table) {
	pthread_mutex_unlock(&(*table)->lock);
}

/* For a table that stays locked to the end of its block. */
#define LOCKED __attribute__((cleanup(tracker_unlock)))

/* All zeros if there is none. Its pointers are not to be followed. */
struct object tracker_copy(struct tracker *tracker, enum object_kind kind, unsigned name);

/* Of all that a call's item follows from. The factors are random, and odd. */
static inline uint64_t call_digest(const struct tracker *tracker, uint64_t signature,
                                   unsigned list) {
	unsigned generation =
	    sites_generation() + tracker->shared->generation + tracker->own->generation;
	return tracker->scope + signature * UINT64_C(0x9e3779b97f4a7c15) +
	       tracker->fast_path->shading * UINT64_C(0xc2b2ae3d27d4eb4f) +
	       ((uint64_t)generation << 32 | list) * UINT64_C(0xd6e8feb86659fd93);
}

/* Finds a call's item from the tracked state, as `identify` in gl/host.h asks. Owns the
 * tracker's cache of names. */
struct item *identify_call(struct tracker *tracker, const struct call *call,
                           struct item_table *items);

#endif
