#ifndef GL_FAST_PATH_H
#define GL_FAST_PATH_H

/* Counts a call that is just like the one before it, with no lock, allocation or GL call. Owns
 * those counts until the frame builder takes them. Only fast_path_close() may be called from
 * another thread.
 *
 * Everything that could make a call differ is packed into one word, the call's signature, so that
 * counting is one masked comparison and two additions. Next to a draw of 50 ns, every four
 * instructions here cost a percent.
 *
 * A draw of another item that is known can join too, after fast_path_switch(). */

#include <stdatomic.h>

#include "gl/call.h"
#include "gl/odds.h"

/* A signature, from its lowest bits up. */
#define SIGNATURE_ID UINT64_C(0x7ff)        /* of the entry point */
#define SIGNATURE_VALID (UINT64_C(1) << 12) /* so that 0 joins nothing */

/* No call has these bits. They are set in `expected`, to make every call differ.
 * CLOSED is always set, and compared only while the path is closed. IN_BLOCK lasts from a glBegin
 * that joined until its glEnd. TIMED keeps out all but fast_path_join_timed(). CHANGED says that
 * the context now shades with something else, and COMPILING that calls go into a list. */
#define SIGNATURE_COMPILING (UINT64_C(1) << 11)
#define SIGNATURE_CLOSED (UINT64_C(1) << 13)
#define SIGNATURE_IN_BLOCK (UINT64_C(1) << 14)
#define SIGNATURE_TIMED (UINT64_C(1) << 15)
#define SIGNATURE_CHANGED (UINT64_C(1) << 16)

/* The low 47 bits of the return address. */
#define SIGNATURE_SITE_SHIFT 17

struct fast_path {
	uint64_t expected;     /* the signature of the call that began the run */
	_Atomic uint64_t mask; /* the bits that a call must share with it; all, while closed */
	int32_t left;          /* calls that may still join; the thunks can take it below 0 */
	int32_t allowed;       /* what `left` was when the run began */
	int64_t vertices;
	int64_t inside_ticks; /* spent inside the calls, where those are timed */
	uint32_t list;        /* the display list that the last call ran, or 0 */
	bool any_list;
	bool disabled, never_opens;    /* the first only for a while */
	uint64_t shading, run_shading; /* see fast_path_note_shading(); that of `expected` */

	struct item *item;     /* of the last call; NULL where it may not change */
	struct item *switched; /* the first of those that have runs for the builder to take */
	const struct item_table *items;
	struct odds *odds;
};

#define FAST_PATH_INITIALIZER \
	{ .expected = SIGNATURE_CLOSED, .mask = UINT64_MAX }

static inline uint64_t signature_of_entry(const struct entry_point *entry) {
	return SIGNATURE_VALID | entry->id;
}

static inline uint64_t signature_at(uint64_t entry, const void *site) {
	return entry ^ (uint64_t)(uintptr_t)site << SIGNATURE_SITE_SHIFT;
}

/* For the hooks. */

/* Returns false if the call has to go to the recorder. */
static inline bool fast_path_join(struct fast_path *path, uint64_t signature, int64_t vertices) {
	uint64_t mask = atomic_load_explicit(&path->mask, memory_order_relaxed);
	if (LIKELY(((signature ^ path->expected) & mask) == 0 && path->left > 0)) {
		path->left--;
		path->vertices = (int64_t)((uint64_t)path->vertices + (uint64_t)vertices);
		return true;
	}
	return false;
}

/* Where the time inside calls is wanted. The caller must pass it to fast_path_add_ticks(). */
static inline bool fast_path_join_timed(struct fast_path *path, uint64_t signature,
                                        int64_t vertices) {
	return path->expected & SIGNATURE_TIMED &&
	       fast_path_join(path, signature | SIGNATURE_TIMED, vertices);
}

static inline void fast_path_add_ticks(struct fast_path *path, int64_t ticks) {
	path->inside_ticks += ticks;
}

static inline bool fast_path_join_list(struct fast_path *path, uint64_t signature, unsigned list) {
	return (list == path->list || path->any_list) && fast_path_join(path, signature, 0);
}

static inline bool fast_path_join_block(struct fast_path *path, uint64_t signature) {
	if (!fast_path_join(path, signature, 0)) {
		return false;
	}
	path->expected |= SIGNATURE_IN_BLOCK;
	return true;
}

/* Whether a glBegin has joined, and its glEnd has not come. */
static inline bool fast_path_in_block(const struct fast_path *path) {
	return path->expected & SIGNATURE_IN_BLOCK;
}

/* At glEnd. Returns false if its glBegin did not join, and so it has to go to the recorder too. */
static inline bool fast_path_leave_block(struct fast_path *path) {
	if (!LIKELY(fast_path_in_block(path))) {
		return false;
	}
	path->expected &= ~SIGNATURE_IN_BLOCK;
	return true;
}

/* `shading` is any number that differs where a call's program does. */
static inline void fast_path_note_shading(struct fast_path *path, uint64_t shading) {
	path->shading = shading;
	path->expected = (path->expected & ~SIGNATURE_CHANGED) |
	                 (shading != path->run_shading ? SIGNATURE_CHANGED : 0);
}

static inline bool fast_path_may_switch(const struct fast_path *path, uint64_t signature,
                                        unsigned list) {
	uint64_t differences = (signature ^ path->expected) & ~(SIGNATURE_CLOSED | SIGNATURE_TIMED);
	return path->item != NULL && path->left > 0 && (differences != 0 || list != path->list) &&
	       !(differences & (SIGNATURE_IN_BLOCK | SIGNATURE_COMPILING)) &&
	       atomic_load_explicit(&path->mask, memory_order_relaxed) != UINT64_MAX;
}

/* Then: makes the path expect this call, if its item is known by `digest` and need not be timed
 * alone. */
static inline bool fast_path_switch(struct fast_path *path, uint64_t signature, unsigned list,
                                    uint64_t digest) {
	struct item *ended = path->item;
	struct item *item = item_table_recall(path->items, digest);
	if (item != ended) {
		if (item == NULL || !item->draws || !odds_pass_over(path->odds, &item->history)) {
			return false;
		}
		ended->switched.calls += (uint32_t)(path->allowed - path->left);
		ended->switched.vertices += (uint64_t)max64(path->vertices, 0);
		path->allowed = path->left;
		path->vertices = 0;
		path->item = item;
		/* The driver's work on a draw empties the caches, but draws keep their order. */
		ended->follower = item;
		ended->follower_slot = (uint16_t)item_slot_of(digest);
		__builtin_prefetch(item->follower, 1);
		__builtin_prefetch(&path->items->slots[item->follower_slot]);
		if (item->switched.runs++ == 0) {
			item->switched.next = path->switched;
			path->switched = item;
		}
	}
	path->expected = signature | SIGNATURE_CLOSED | (path->expected & SIGNATURE_TIMED);
	path->run_shading = path->shading;
	path->list = list;
	return true;
}

static inline void fast_path_note_compiling(struct fast_path *path, bool compiling) {
	path->expected =
	    (path->expected & ~SIGNATURE_COMPILING) | (compiling ? SIGNATURE_COMPILING : 0);
}

/* Sends the next call to the recorder. */
static inline void fast_path_close(struct fast_path *path) {
	atomic_store_explicit(&path->mask, UINT64_MAX, memory_order_relaxed);
}

/* Keeps it from opening again. */
static inline void fast_path_disable(struct fast_path *path) {
	path->disabled = true;
}

static inline void fast_path_enable(struct fast_path *path) {
	path->disabled = false;
}

/* For the frame builder. */

struct fast_counts {
	uint32_t calls;
	int64_t vertices, inside_ticks;
	struct item *switched, *item; /* if there is a first, the calls above are of the second */
};

/* Closes the path, and hands over what it has counted. */
static inline struct fast_counts fast_path_take(struct fast_path *path) {
	struct fast_counts counts = {(uint32_t)(path->allowed - (path->left > 0 ? path->left : 0)),
	                             max64(path->vertices, 0), path->inside_ticks, path->switched,
	                             path->item};
	fast_path_close(path);
	path->switched = path->item = NULL;
	path->left = path->allowed = 0;
	path->vertices = path->inside_ticks = 0;
	return counts;
}

/* Names the call that later ones have to be like. With `timed`, they join only through
 * fast_path_join_timed(). */
static inline void fast_path_expect(struct fast_path *path, const struct call *call, bool timed) {
	path->expected = signature_at(signature_of_entry(call->entry), call->site) | SIGNATURE_CLOSED |
	                 (timed ? SIGNATURE_TIMED : 0);
	path->run_shading = path->shading;
	path->list = call->list;
	path->any_list = false;
}

static inline void fast_path_set_mask(struct fast_path *path, uint64_t mask, uint32_t calls) {
	path->left = path->allowed = (int32_t)min64(calls, INT32_MAX);
	if (!path->disabled && !path->never_opens) {
		atomic_store_explicit(&path->mask, mask, memory_order_relaxed);
	}
}

/* Lets up to so many calls in. The counts must have been taken. With the `item` of the last call,
 * they may be of others. */
static inline void fast_path_open(struct fast_path *path, uint32_t calls, struct item *item) {
	path->item = item;
	fast_path_set_mask(path, ~SIGNATURE_CLOSED, calls);
}

/* Lets in every call, for a frame that is not recorded. */
static inline void fast_path_open_to_all(struct fast_path *path) {
	path->expected = SIGNATURE_CLOSED | SIGNATURE_VALID;
	path->any_list = true;
	fast_path_set_mask(path, SIGNATURE_VALID | SIGNATURE_IN_BLOCK | SIGNATURE_COMPILING,
	                   UINT32_MAX);
}

#endif
