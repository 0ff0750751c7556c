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
	uint8_t mixed;
	uint8_t block;
	uint8_t gate_after_block; /* not 0 inside a block that joined here */
	uint32_t left;
	uint64_t first_call, call_bits; /* `_bits` collect where later calls differ from the first */
	uintptr_t first_site, site_bits;
};

/* An entry point together with the display list that it runs, if any. */
#define COUNTER_CALL(id, list) ((uint64_t)(list) << 32 | (uint64_t)(id))

static inline void counter_add(struct counter *counter, uint64_t call, const void *site) {
	counter->left--;
	counter->mixed |= counter->changed;
	counter->call_bits |= call ^ counter->first_call;
	counter->site_bits |= (uintptr_t)site ^ counter->first_site;
}

static inline void counter_set_gate(struct counter *counter, unsigned gate) {
	atomic_store_explicit(&counter->gate, (uint8_t)gate, memory_order_relaxed);
}

/* Returns false if the call has to go to the recorder. */
static inline bool counter_join(struct counter *counter, enum category category, uint64_t call,
                                const void *site) {
	if (LIKELY(atomic_load_explicit(&counter->gate, memory_order_relaxed) & 1U << category &&
	           counter->left > 0)) {
		counter_add(counter, call, site);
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
