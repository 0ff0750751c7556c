#ifndef REPORT_ANALYZE_RANKING_H
#define REPORT_ANALYZE_RANKING_H

/* GPU time by the values of one key.
 *
 * Events that have one value are charged to it. Runs that mix values go into a pool for their
 * category, which is shared out in the end according to the calls that were sampled from such
 * runs. The sum is always the measured total. */

#include "report/frame.h"
#include "util/array.h"

#define RANK_NONE "(none)"
#define RANK_MERGED "(merged calls)"

struct rank_item {
	const char *name;
	const char *label; /* for programs, the last label seen */
	const char *site;  /* the one place that makes these calls, or NULL */
	double ns, calls;  /* after ranking_settle(), with the estimate */
	double estimated_ns;
	uint64_t samples;
	uint8_t category;
	bool many_sites;
	struct {
		double ns, calls;
	} sampled[CATEGORY_COUNT]; /* weighted */
};

/* All zero but for `key` is ready. The frames' strings must be interned, and outlive it. */
struct ranking {
	enum key key;
	ARRAY(struct rank_item) items;
	ARRAY(uint32_t) positions; /* by intern index + 1: the item's position + 1 */
	struct {
		double ns, calls;
	} pools[CATEGORY_COUNT];
};

/* Returns false when memory is short. */
bool ranking_add(struct ranking *ranking, const struct frame *frame);

/* Shares the pools out, and sorts the items by time. Call once. */
bool ranking_settle(struct ranking *ranking);

void ranking_finish(struct ranking *ranking);

#endif
