#ifndef REPORT_COMPARE_SITES_H
#define REPORT_COMPARE_SITES_H

#include "report/compare/item_index.h"

/* Pairs the call sites of two sides, or their functions that have only an offset, module by module,
 * keeping their order. */
void sites_match(struct item_index *base, struct item_index *new, enum key key);

#endif
