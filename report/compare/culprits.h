#ifndef REPORT_COMPARE_CULPRITS_H
#define REPORT_COMPARE_CULPRITS_H

/* The items of each key that changed most between two sets of runs. */

#include "report/compare/interval.h"
#include "report/compare/run.h"

#define MOST_CULPRITS 10

enum item_status { ITEM_KEPT, ITEM_EDITED, ITEM_APPEARED, ITEM_VANISHED };
extern const char *const item_status_names[];

/* Counts a frame; NAN where a side does not have them. */
struct work_change {
	double base, new;
};

/* It points into the runs. */
struct culprit {
	const struct run_item *item; /* of the new side, unless it vanished */
	const char *base_name;       /* only where that is another */
	enum item_status status;
	struct difference difference;
	bool significant;
	struct work_change work[ITEM_WORK_COUNT];
	enum work_kind reason; /* the count that best explains the change; WORK_COUNT if none does */
};

static inline bool culprit_is_on_both_sides(const struct culprit *culprit) {
	return culprit->status == ITEM_KEPT || culprit->status == ITEM_EDITED;
}

struct culprit_list {
	struct culprit items[MOST_CULPRITS]; /* the largest change first */
	size_t count;
	/* A program that has clearly grown against the others, by enough to pass the threshold. */
	const char *standout;
};

/* Of `method`, the drift counts, and whether it is paired. */
void culprits_find(struct culprit_list lists[RANKING_COUNT], const struct run_list *base,
                   const struct run_list *new, double threshold, struct method method);

#endif
