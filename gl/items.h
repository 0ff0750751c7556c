#ifndef GL_ITEMS_H
#define GL_ITEMS_H

/* Owns the items of one context. An item is what calls with the same keys have in common: the entry
 * point, program, label, group, target, site and location. */

#include "report/format/frame.h"
#include "util/hash.h"

#define MAX_ITEMS 262144

/* The sampler's, and all zero at first. */
struct item_history {
	float mean_ns, variance; /* of the runs that were timed alone, the recent ones counting most */
	float importance;        /* how much one more of those would tell */
	uint32_t timed;          /* runs whose times have arrived */
	uint32_t explored;       /* runs that were timed because too little was known */
	uint64_t last_frame;     /* in which it was seen, plus one */
};

struct item {
	const char *keys[KEY_COUNT];
	int64_t target_pixels; /* set by the host; 0 if it has no target, or one of unknown size */
	struct item_history history;
	/* The frame builder's. */
	uint64_t tally_frame, compared_event;
	uint32_t tally_index;
	bool used;
	UT_hash_handle hh;
};

/* All zero is empty. */
struct item_table {
	struct item *items;
	unsigned epoch; /* rises when all items are freed */
};

/* Keys are compared by address. NULL at the cap, or when memory is short. */
struct item *item_table_get(struct item_table *table, const char *const keys[KEY_COUNT]);

/* Frees all items if they are many, and far more than the `runs` of a frame can use. A program that
 * names a debug group after each frame would otherwise fill the table. */
void item_table_trim(struct item_table *table, uint32_t runs);

void item_table_finish(struct item_table *table);

#endif
