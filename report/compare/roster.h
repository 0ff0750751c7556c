#ifndef REPORT_COMPARE_ROSTER_H
#define REPORT_COMPARE_ROSTER_H

/* The items of one side of a comparison, and their partners on the other. */

#include "report/compare/digest.h"

/* Items that cost less than this part of the GPU time can hold no change that is worth listing. */
#define LEAST_SHARE 0.005

struct member {
	const struct digest_item *item;
	struct member *partner; /* on the other side, or NULL */
	bool edited;            /* they are different shaders */
};

/* Every item that some run of a side has, for each key, sorted by name. */
struct roster {
	const struct digest_list *runs;
	ARRAY(struct member) members[DIGEST_KEY_COUNT];
};

/* Returns false when memory is short. roster_finish() follows either way. */
bool roster_init(struct roster *roster, const struct digest_list *runs);
void roster_finish(struct roster *roster);

/* NULL if there is none. */
struct member *roster_find(const struct roster *roster, enum key key, const char *name);

/* Whether the two make about as many calls a frame. */
bool items_call_alike(const struct digest_item *a, const struct digest_item *b);

static inline void members_pair(struct member *a, struct member *b) {
	a->partner = b;
	b->partner = a;
}

#endif
