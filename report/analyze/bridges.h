#ifndef REPORT_ANALYZE_BRIDGES_H
#define REPORT_ANALYZE_BRIDGES_H

/* Under Wine, Java and the like, GL calls are made by a bridge, and not by the program's own code.
 */

#include "report/analyze/item_totals.h"

/* Whether nearly all calls have their site in such a bridge. */
bool sites_are_bridged(const struct item_totals *totals);

#endif
