#include "gl/counter.h"

void counter_close(struct counter *counter) {
	counter_shut(counter);
	counter->first &= ~SIGNATURE_IN_BLOCK;
}

void counter_open(struct counter *counter) {
	if (!counter->barred) {
		atomic_store_explicit(&counter->gate, counter->shared, memory_order_relaxed);
	}
}

void counter_open_timed(struct counter *counter) {
	counter->first |= SIGNATURE_TIMED;
	counter_open(counter);
}

void counter_open_to_all(struct counter *counter) {
	counter->first = SIGNATURE_SHUT | SIGNATURE_VALID;
	counter->shared = SIGNATURE_VALID | SIGNATURE_IN_BLOCK;
	counter->lists_differ = true;
	counter->left = UINT32_MAX;
	counter_open(counter);
}

void counter_start(struct counter *counter, uint64_t signature, unsigned list) {
	counter->first = signature | SIGNATURE_SHUT;
	counter->shared = ~SIGNATURE_SHUT;
	counter->first_list = list;
	counter->lists_differ = false;
}

void counter_add(struct counter *counter, uint64_t signature, unsigned list) {
	uint64_t difference = signature ^ counter->first;
	counter->shared &= ~(difference & SIGNATURE_KEYS(ALL_KEYS));
	if (difference & SIGNATURE_ID) {
		counter->shared &= ~SIGNATURE_ID;
	}
	if (difference & SIGNATURE_SITE) {
		counter->shared &= ~SIGNATURE_SITE;
	}
	counter->lists_differ |= list != counter->first_list;
	counter->left--;
}

unsigned counter_mixed_keys(const struct counter *counter) {
	unsigned mixed = (unsigned)(~counter->shared >> SIGNATURE_KEYS_SHIFT) & ALL_KEYS;
	if (!(counter->shared & SIGNATURE_ID)) {
		mixed |= 1U << KEY_CALL;
	}
	if (!(counter->shared & SIGNATURE_SITE)) {
		mixed |= 1U << KEY_SITE;
	}
	return mixed;
}
