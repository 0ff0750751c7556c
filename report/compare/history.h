#ifndef REPORT_COMPARE_HISTORY_H
#define REPORT_COMPARE_HISTORY_H

#include "report/compare/digest.h"

/* Sorts digests into a series for each title and GPU, and finds its trends. docs/nightly.md gives
 * the result's keys. NULL when memory is short. */
json_t *history_of(const json_t *digests, double threshold);

#endif
