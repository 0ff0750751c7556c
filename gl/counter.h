#ifndef GL_COUNTER_H
#define GL_COUNTER_H

#include <stdatomic.h>

#include "report/frame.h"

/* Whether the context is between glBegin and glEnd. A display list may hold half a block,
 * and after one of those there is no telling. */
enum block { BLOCK_OUTSIDE, BLOCK_INSIDE, BLOCK_UNKNOWN };

/* The hot path: lets a call join the open event with no lock, allocation or GL call. */
struct counter {
	_Atomic uint8_t gate; /* a bit for each category that may join; other threads may shut it */
	uint8_t changed;      /* a bit for each key that is no longer the first call's */
	uint8_t mixed;        /* those in which some call has differed */
	uint8_t block;
	uint8_t gate_after_block; /* not 0 inside a block that joined here */
	bool barred;              /* the gate stays shut */
	uint32_t left;
	/* The masks cover what all calls so far share with the first. */
	uint64_t first_call, call_mask;
	uintptr_t first_site, site_mask;
};

/* An entry point together with the display list that it runs, if any. */
#define COUNTER_CALL(id, list) ((uint64_t)(list) << 32 | (uint64_t)(id))
#define COUNTER_ID_MASK COUNTER_CALL(UINT32_MAX, 0)
#define COUNTER_LIST_MASK COUNTER_CALL(0, UINT32_MAX)

static inline void counter_add(struct counter *counter, uint64_t call, const void *site) {
	uint64_t difference = call ^ counter->first_call;
	counter->left--;
	counter->mixed |= counter->changed;
	counter->call_mask &= (difference & COUNTER_ID_MASK ? 0 : COUNTER_ID_MASK) |
	                      (difference & COUNTER_LIST_MASK ? 0 : COUNTER_LIST_MASK);
	counter->site_mask = (uintptr_t)site == counter->first_site ? counter->site_mask : 0;
}

static inline void counter_set_gate(struct counter *counter, unsigned gate) {
	atomic_store_explicit(&counter->gate, (uint8_t)gate, memory_order_relaxed);
}

static inline void counter_open_gate(struct counter *counter, unsigned gate) {
	counter_set_gate(counter, counter->barred ? 0 : gate);
}

/* Returns false if the call has to go to the recorder, as the first to differ in some way does. */
static inline bool counter_join(struct counter *counter, enum category category, uint64_t call,
                                const void *site) {
	uint64_t news = ((call ^ counter->first_call) & counter->call_mask) |
	                (((uintptr_t)site ^ counter->first_site) & counter->site_mask) |
	                (counter->changed & ~(unsigned)counter->mixed);
	if (LIKELY(atomic_load_explicit(&counter->gate, memory_order_relaxed) & 1U << category &&
	           news == 0 && counter->left > 0)) {
		counter->left--;
		return true;
	}
	return false;
}

/* After a glBegin that joined. */
static inline void counter_enter_block(struct counter *counter) {
	counter->block = BLOCK_INSIDE;
	counter->gate_after_block = 1U << CATEGORY_RENDER;
	counter_set_gate(counter, 0);
}

/* At glEnd. Returns false if it has to go to the recorder. */
static inline bool counter_leave_block(struct counter *counter) {
	if (counter->gate_after_block == 0) {
		return false;
	}
	counter_set_gate(counter, counter->gate_after_block);
	counter->gate_after_block = 0;
	counter->block = BLOCK_OUTSIDE;
	return true;
}

#endif
