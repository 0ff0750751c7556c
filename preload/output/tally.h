#ifndef PRELOAD_OUTPUT_TALLY_H
#define PRELOAD_OUTPUT_TALLY_H

/* Adds the tallies of several frames up, so that a report names an item once for all of them. Only
 * for the writer thread. */

#include "report/format/frame.h"
#include "util/array.h"

/* All zero is empty. */
struct tally_sum {
	ARRAY(struct tally_entry) entries;
	struct tally_place *places;
};

/* An entry that memory is short for is left out; readers notice that the counts fall short. */
void tally_sum_add(struct tally_sum *sum, const struct tally_entry *entries, size_t count);

/* Makes it empty, and frees its memory. */
void tally_sum_finish(struct tally_sum *sum);

#endif
