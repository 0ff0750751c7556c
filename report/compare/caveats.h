#ifndef REPORT_COMPARE_CAVEATS_H
#define REPORT_COMPARE_CAVEATS_H

/* What speaks against comparing two sets of runs, or has to be said with the result. */

#include "report/compare/run.h"

/* Adds why these runs cannot be compared. Returns false if they can. */
bool caveats_add_conflict(struct buffer *out, const struct run_list *base,
                          const struct run_list *new, bool paired);

/* Adds sentences, each ended by a NUL. `judges_drift` if the verdict rests on the times of unpaired
 * runs. */
void caveats_add_notes(struct buffer *out, const struct run_list *base, const struct run_list *new,
                       bool judges_drift);

#endif
