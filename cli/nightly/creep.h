#ifndef CLI_NIGHTLY_CREEP_H
#define CLI_NIGHTLY_CREEP_H

/* Slowdowns that no single night shows. `nights` are the records of the title's earlier nights,
 * from its baseline on. */

#include "report/compare/diff.h"

/* For a night against the baseline that cannot tell: many nights can. */
void creep_judge_trend(struct diff *diff, const json_t *nights);

/* For a night in lockstep. Where each night's old build is the new one of the night before, their
 * changes add up. Returns the sum for the night's record. */
json_t *creep_judge_chain(struct diff *diff, const json_t *nights);

#endif
