#ifndef REPORT_RENDER_PAGE_RUN_H
#define REPORT_RENDER_PAGE_RUN_H

/* One run's part of the page, within its share of the page's size. */

#include "report/analyze/view.h"

/* Gives the lines of the report from its start, and then NULL. */
typedef const struct frame *line_source(void *data);

/* The view's summaries have all rankings, and their peaks. The report is read twice more: `rewind`
 * comes before each pass. Returns NULL if that fails, or when memory is short. */
json_t *page_run_to_json(const struct view *view, int runs_on_page, bool (*rewind)(void *data),
                         line_source *next, void *data);

#endif
