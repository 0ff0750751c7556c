#ifndef REPORT_WHY_ROUNDS_H
#define REPORT_WHY_ROUNDS_H

/* The measurements of `glprof why`. A round is a few trials that follow one another in random
 * order, and so see nearly the same scene on the same machine. Only trials of one round are
 * compared. */

#include "report/why/arms.h"
#include "util/array.h"

#define MOST_TRIALS 6

/* Its times are for one frame. */
struct trial {
	enum arm arm;
	uint64_t seed;
	double ms, idle_ms, driver_ms;
	double own_ms; /* of the thread that swaps */
};

/* All its trials leave out items, or all passes; or each has another of the whole-frame arms. */
enum round_kind { ROUND_FRAME, ROUND_ITEMS, ROUND_PASSES, ROUND_KINDS };

struct round {
	struct trial trials[MOST_TRIALS];
	size_t count;
};

NAMED_ARRAY(round_list, struct round);

/* Copies the rounds without a hitch, such as a level being loaded. */
void rounds_without_hitches(struct round_list *out, const struct round_list *rounds);

/* NULL if the round has no such trial. */
const struct trial *round_find(const struct round *round, enum arm arm);

#endif
