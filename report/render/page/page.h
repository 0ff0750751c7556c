#ifndef REPORT_RENDER_PAGE_PAGE_H
#define REPORT_RENDER_PAGE_PAGE_H

/* The self-contained HTML page. Its look and behaviour are the files in web/. */

#include <stdio.h>

#include "report/analyze/load.h"

/* Writes the page around `data`, and takes that reference. */
bool page_print(FILE *out, json_t *data);

/* One run's part of `data`, within its share of the page's size. The run was loaded with all
 * rankings and their peaks, and is read twice more. Returns NULL if that fails, and says why. */
json_t *page_run_to_json(struct loaded_run *loaded, int runs_on_page);

/* The bytes that a value takes in the page. */
size_t page_size_of(json_t *value);

/* Takes a value, and returns one that stands for it in a page in a tenth of the memory. */
json_t *page_freeze(json_t *value);

#endif
