#ifndef REPORT_RENDER_SPREAD_H
#define REPORT_RENDER_SPREAD_H

/* Repeated runs, side by side. `view` is of the middle one. */

#include <stdio.h>

#include "report/compare/spread.h"

void spread_print(FILE *out, const struct spread *spread, const struct view *view);

/* The keys "runs" and "spread". */
json_t *spread_to_json(const struct spread *spread, const struct view *view);

#endif
