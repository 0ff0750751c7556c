#ifndef REPORT_RENDER_PAGE_RUN_H
#define REPORT_RENDER_PAGE_RUN_H

/* One run's part of the page, within its share of the page's size. */

#include "report/analyze/load.h"

/* The run was loaded with all rankings, and their peaks. It is read twice more. Returns NULL if
 * that fails, and says why. */
json_t *page_run_to_json(struct loaded_run *loaded, int runs_on_page);

#endif
