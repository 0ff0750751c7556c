#ifndef REPORT_COMPARE_CIRCUMSTANCES_H
#define REPORT_COMPARE_CIRCUMSTANCES_H

/* What was different about two runs, besides the program. */

#include "report/compare/run.h"

/* It points into the runs. A value is NULL where a variable was not set. */
struct change {
	const char *name, *before, *after;
};

NAMED_ARRAY(change_list, struct change);

/* Adds the differences in what both runs record. */
void circumstances_compare(struct change_list *changes, const struct run *before,
                           const struct run *after);

/* "kernel from 6.1 to 6.8" */
void change_add_text(struct buffer *out, const struct change *change);

/* What speaks against comparing two sets of runs, or has to be said with the result.
 * Adds why these runs cannot be compared. Returns false if they can. */
bool caveats_add_conflict(struct buffer *out, const struct run_list *base,
                          const struct run_list *new, bool paired);

/* Adds sentences, each ended by a NUL. `judges_drift` if the verdict rests on the times of unpaired
 * runs. */
void caveats_add_notes(struct buffer *out, const struct run_list *base, const struct run_list *new,
                       bool judges_drift);

#endif
