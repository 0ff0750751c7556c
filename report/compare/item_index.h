#ifndef REPORT_COMPARE_ITEM_INDEX_H
#define REPORT_COMPARE_ITEM_INDEX_H

/* The items of one side of a comparison, and their matches on the other. */

#include "report/compare/run.h"

/* Items that cost less than this part of the GPU time can hold no change that is worth listing. */
#define LEAST_SHARE 0.005

struct entry {
	const struct run_item *item;
	struct entry *match; /* on the other side, or NULL */
	bool edited;         /* they are different shaders */
};

/* Every item that some run of a side has, for each key, sorted by name. */
struct item_index {
	const struct run_list *runs;
	ARRAY(struct entry) entries[RANKING_COUNT];
};

void item_index_init(struct item_index *index, const struct run_list *runs);
void item_index_finish(struct item_index *index);

/* NULL if there is none. */
struct entry *item_index_find(const struct item_index *index, enum key key, const char *name);

/* Whether the two make about as many calls a frame. */
bool items_call_alike(const struct run_item *a, const struct run_item *b);

static inline void entries_match(struct entry *a, struct entry *b) {
	a->match = b;
	b->match = a;
}

/* Finds which item of a new build is which of the old one. A rebuild moves call sites, renumbers
 * textures and rehashes shaders. docs/comparing.md gives the rules. */
void items_match(struct item_index *base, struct item_index *new);

/* Pairs the call sites of two sides, or their functions that have only an offset, module by module,
 * keeping their order. */
void sites_match(struct item_index *base, struct item_index *new, enum key key);

#endif
