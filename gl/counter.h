#ifndef GL_COUNTER_H
#define GL_COUNTER_H

/* The hot path: lets a call join the open event with no lock, allocation or GL call.
 *
 * Everything that could keep a call out of the event is packed into one word, the call's
 * signature, so that joining is one masked comparison and one decrement. Next to a draw of 50 ns,
 * every four instructions here cost a percent. */

#include <stdatomic.h>

#include "report/frame.h"

/* A signature, from its lowest bits up. */
#define SIGNATURE_ID UINT64_C(0xfff) /* of the entry point */
#define SIGNATURE_CATEGORY_SHIFT 12
#define SIGNATURE_VALID (UINT64_C(1) << 14) /* so that 0 joins nothing */

/* No call has these bits. They are set in the counter's `first`, to make every call differ.
 * SHUT is always set, and compared only while the gate is shut. IN_BLOCK lasts from a glBegin that
 * joined until its glEnd. TIMED keeps out all but counter_join_timed(). KEYS has a bit for each key
 * that has changed since the first call. */
#define SIGNATURE_SHUT (UINT64_C(1) << 15)
#define SIGNATURE_IN_BLOCK (UINT64_C(1) << 16)
#define SIGNATURE_TIMED (UINT64_C(1) << 17)
#define SIGNATURE_KEYS_SHIFT 18
#define SIGNATURE_KEYS(keys) ((uint64_t)(keys) << SIGNATURE_KEYS_SHIFT)

/* The low 39 bits of the return address. */
#define SIGNATURE_SITE_SHIFT 25
#define SIGNATURE_SITE (UINT64_MAX << SIGNATURE_SITE_SHIFT)

#define ALL_KEYS ((1U << KEY_COUNT) - 1)
_Static_assert(SIGNATURE_KEYS_SHIFT + KEY_COUNT <= SIGNATURE_SITE_SHIFT, "too many keys");

/* Whether the context is between glBegin and glEnd. A display list may hold half a block,
 * and after one of those there is no telling. */
enum block { BLOCK_OUTSIDE, BLOCK_INSIDE, BLOCK_UNKNOWN };

struct counter {
	uint64_t first;        /* the signature of the event's first call */
	_Atomic uint64_t gate; /* the bits that a call must share with it; any thread may shut it */
	uint32_t left;         /* calls that may still join */
	uint32_t first_list;   /* the display list that the first call ran, or 0 */
	uint64_t shared;       /* the bits that all calls so far do share */
	int64_t inside_ticks;  /* spent in the calls that joined as timed */
	bool lists_differ;
	bool barred; /* the gate stays shut */
	uint8_t block;
};

#define COUNTER_INITIALIZER \
	{ .first = SIGNATURE_SHUT, .gate = UINT64_MAX }

static inline uint64_t signature_of_entry(unsigned id, enum category category) {
	return SIGNATURE_VALID | (uint64_t)category << SIGNATURE_CATEGORY_SHIFT | id;
}

static inline uint64_t signature_at(uint64_t entry, const void *site) {
	return entry ^ (uint64_t)(uintptr_t)site << SIGNATURE_SITE_SHIFT;
}

/* Returns false if the call has to go to the recorder, as the first to differ in some way does. */
static inline bool counter_join(struct counter *counter, uint64_t signature) {
	uint64_t gate = atomic_load_explicit(&counter->gate, memory_order_relaxed);
	if (LIKELY(((signature ^ counter->first) & gate) == 0 && counter->left > 0)) {
		counter->left--;
		return true;
	}
	return false;
}

/* For sync timing, where the caller then has to add the call's clock_ticks() to `inside_ticks`. */
static inline bool counter_join_timed(struct counter *counter, uint64_t signature) {
	return counter->first & SIGNATURE_TIMED && counter_join(counter, signature | SIGNATURE_TIMED);
}

static inline bool counter_join_list(struct counter *counter, uint64_t signature, unsigned list) {
	return (counter->lists_differ || list == counter->first_list) &&
	       counter_join(counter, signature);
}

static inline bool counter_join_block(struct counter *counter, uint64_t signature) {
	if (!counter_join(counter, signature)) {
		return false;
	}
	counter->first |= SIGNATURE_IN_BLOCK;
	counter->block = BLOCK_INSIDE;
	return true;
}

/* At glEnd. Returns false if it has to go to the recorder. */
static inline bool counter_leave_block(struct counter *counter) {
	if (!LIKELY(counter->first & SIGNATURE_IN_BLOCK)) {
		return false;
	}
	counter->first &= ~SIGNATURE_IN_BLOCK;
	counter->block = BLOCK_OUTSIDE;
	return true;
}

/* Says whether a call would now differ from the first in `keys`, which has a bit for each. */
static inline void counter_note_keys(struct counter *counter, unsigned keys, bool differ) {
	counter->first = (counter->first & ~SIGNATURE_KEYS(keys)) | SIGNATURE_KEYS(differ ? keys : 0);
}

/* Sends the next call to the recorder. Safe from any thread. */
static inline void counter_shut(struct counter *counter) {
	atomic_store_explicit(&counter->gate, UINT64_MAX, memory_order_relaxed);
}

/* The rest is for the recorder. */

/* Shuts the gate, and sends the glEnd of an open block to the recorder as well. */
void counter_close(struct counter *counter);

/* Lets in the calls that bring nothing new. */
void counter_open(struct counter *counter);

/* The same, but only through counter_join_timed(). */
void counter_open_timed(struct counter *counter);

/* Lets in every call, for a frame that is not recorded. */
void counter_open_to_all(struct counter *counter);

/* Takes a call as the event's first. counter_add() must follow. */
void counter_start(struct counter *counter, uint64_t signature, unsigned list);

/* Counts a call, whatever it differs in. */
void counter_add(struct counter *counter, uint64_t signature, unsigned list);

/* A bit for each key in which the calls so far differ. */
unsigned counter_mixed_keys(const struct counter *counter);

#endif
