#ifndef REPORT_RENDER_PAGE_H
#define REPORT_RENDER_PAGE_H

/* The self-contained HTML page. Its look and behaviour are the files in page/. */

#include "report/analyze/view.h"

/* Writes the page around `data`, and takes that reference. */
bool page_print(FILE *out, json_t *data);

/* One run's part of the data, thinned to its share of the page. It takes two passes: begin with
 * the settled summary, then add every frame of the report again, in order. */
struct page_run {
	json_t *json, *strings, *string_ids, *details;
	bool *detailed; /* for each row of the summary */
	size_t row, row_count;
	size_t most_events; /* of one frame */
	struct skip skip;
};

bool page_run_begin(struct page_run *run, const struct view *view, int runs_on_page);
void page_run_add(struct page_run *run, const struct frame *frame);

/* Returns the data, or NULL if memory was short. */
json_t *page_run_end(struct page_run *run);

#endif
