#ifndef REPORT_COMPARE_PAIRING_H
#define REPORT_COMPARE_PAIRING_H

/* Finds which item of a new build is which of the old one. A rebuild moves call sites, renumbers
 * textures and rehashes shaders. docs/nightly.md gives the rules. */

#include "report/compare/roster.h"

/* Sets the partners of both sides' members. Returns false when memory is short. */
bool rosters_match(struct roster *base, struct roster *new);

#endif
