#ifndef REPORT_COMPARE_PAIRING_H
#define REPORT_COMPARE_PAIRING_H

/* Finds which item of a new build is which of the old one. A rebuild moves call sites, renumbers
 * textures and rehashes shaders. docs/nightly.md gives the rules. */

#include "report/compare/item_index.h"

/* Sets the matches of both sides' entries. */
void items_match(struct item_index *base, struct item_index *new);

#endif
