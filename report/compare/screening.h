#ifndef REPORT_COMPARE_SCREENING_H
#define REPORT_COMPARE_SCREENING_H

/* Sets aside the runs that say nothing about speed: those that crashed, hung or recorded next to
 * nothing, and one that lies far from the others. */

#include "report/compare/run.h"

struct screening {
	struct digest_list base, new; /* shallow copies of the runs that remain */
	struct buffer breakage;       /* what is wrong with the new side, if anything */
	bool only_a_few_short;        /* all that is wrong is that a few runs are short */
};

/* Adds sentences to `notes`, each ended by a NUL. `drops_outliers` is for times of unpaired runs.
 * Returns false when memory is short; screening_finish() follows either way. */
bool screening_init(struct screening *screening, const struct digest_list *base,
                    const struct digest_list *new, bool drops_outliers, struct buffer *notes);
void screening_finish(struct screening *screening);

#endif
