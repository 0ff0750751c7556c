#ifndef REPORT_RENDER_SPREAD_H
#define REPORT_RENDER_SPREAD_H

/* Repeated runs, side by side. */

#include <stdio.h>

#include "report/analyze/spread.h"

void spread_print(FILE *out, const struct spread *spread, bool colour);

/* The keys "runs" and "spread". */
json_t *spread_to_json(const struct spread *spread);

#endif
