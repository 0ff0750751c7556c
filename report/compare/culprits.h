#ifndef REPORT_COMPARE_CULPRITS_H
#define REPORT_COMPARE_CULPRITS_H

#include "report/compare/digest.h"

/* The items of each key that changed most. Sets `*standout` to the name of a program that has
 * clearly grown against the other programs by enough to pass the threshold, else NULL. */
json_t *culprits_find(const json_t *base, const json_t *new, double threshold,
                      const char **standout);

#endif
