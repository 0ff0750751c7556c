#ifndef GL_ITEMS_H
#define GL_ITEMS_H

/* Owns the items of one context. An item is what calls with the same keys have in common: the entry
 * point, program, label, group, target, site and location. */

#include "report/format/frame.h"
#include "util/hash.h"

#define MAX_ITEMS 262144
#define ITEM_SLOTS 4096

/* The sampler's, and all zero at first. */
struct item_history {
	float importance;        /* how much one more run that is timed alone would tell */
	uint8_t timed;           /* runs whose times have arrived */
	uint8_t explored;        /* runs that were timed because too little was known */
	uint32_t last_frame;     /* in which it was seen, plus one */
	float mean_ns, variance; /* of the timed runs, the recent ones counting most */
};

/* What the fast path needs comes first, to share a line of the cache. */
struct item {
	_Alignas(64) struct switched_runs {
		uint64_t vertices;
		uint32_t calls, runs; /* the calls of those that have ended; all that have begun */
		struct item *next;    /* that has such runs */
	} switched;
	bool draws, has_vertices; /* set with its first call */
	uint16_t follower_slot;   /* and the item that came after it last time */
	struct item *follower;
	struct item_history history;

	const char *keys[KEY_COUNT];
	int32_t target_width,
	    target_height; /* set by the host; 0 if it has no target, or one of unknown size */
	/* The frame builder's. */
	uint64_t tally_frame, compared_event;
	uint32_t tally_index, untimed_index;
	bool used;
	UT_hash_handle hh;
};

/* All zero is empty. */
struct item_table {
	struct item *items;
	unsigned epoch; /* rises when all items are freed */
	/* Recent items, by the host's digest of all that an item follows from. A digest has one of two
	 * neighbouring slots. */
	struct item_slot {
		uint64_t digest;
		struct item *item;
	} slots[ITEM_SLOTS];
};

static inline size_t item_slot_of(uint64_t digest) {
	return (size_t)(digest >> 40) % ITEM_SLOTS & ~(size_t)1;
}

/* NULL if it has been forgotten. */
static inline struct item *item_table_recall(const struct item_table *table, uint64_t digest) {
	const struct item_slot *pair = &table->slots[item_slot_of(digest)];
	return pair[0].digest == digest ? pair[0].item : pair[1].digest == digest ? pair[1].item : NULL;
}

void item_table_remember(struct item_table *table, uint64_t digest, struct item *item);

/* Keys are compared by address. NULL at the cap, or when memory is short. */
struct item *item_table_get(struct item_table *table, const char *const keys[KEY_COUNT]);

/* Frees all items if they are many, and far more than the `runs` of a frame can use. A program that
 * names a debug group after each frame would otherwise fill the table. */
void item_table_trim(struct item_table *table, uint32_t runs);

void item_table_finish(struct item_table *table);

#endif
