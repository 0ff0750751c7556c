#ifndef REPORT_RENDER_SUMMARY_H
#define REPORT_RENDER_SUMMARY_H

#include <stdio.h>

#include "report/analyze/view.h"

void summary_print(FILE *out, const struct view *view, bool colour);

/* Returns NULL when memory is short. */
json_t *summary_to_json(const struct view *view);
json_t *ranking_to_json(const struct view *view, enum key key);

#endif
