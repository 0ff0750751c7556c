#ifndef CLI_AB_PAIR_H
#define CLI_AB_PAIR_H

/* Reads the two reports of one pair of `glprof ab`. */

#include "cli/ab/turns.h"
#include "cli/files/sides.h"

enum pair_result { PAIR_ADDED, PAIR_ALL_PAUSED, PAIR_UNUSABLE };

/* Adds a digest to each side. With `for_times`, the frames that a pause touched are left out; else
 * the counts are exact. Says what goes wrong. */
enum pair_result pair_load(struct sides *sides, const struct player players[2], bool for_times);

#endif
