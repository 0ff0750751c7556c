#ifndef REPORT_RENDER_PAGE_CHART_H
#define REPORT_RENDER_PAGE_CHART_H

/* What the page draws over time. */

#include "report/analyze/summary.h"
#include "report/render/page/texts.h"

/* Where there are too many frames, the slowest of each `stride` rows stands for them. */
size_t chart_row_of_bar(const struct summary *summary, size_t bar, size_t stride);

/* A flat list with, for each bar: its frame number less the one before; in microseconds its frame
 * time (-1 if it sets no pace) and its four categories; and whether it is a hitch. */
json_t *chart_to_json(const struct summary *summary, size_t stride);

json_t *memory_to_json(const struct summary *summary);

/* Null without stacks. Else flat lists of `nodes` (parent or -1, function, module, kind) and
 * `samples` (frame number less the one before, node, microseconds). If `stride` is over 1, only one
 * sample in so many was kept, and stands for the others; hitches keep all of theirs. */
json_t *stacks_to_json(const struct summary *summary, struct page_texts *texts, size_t room);

#endif
