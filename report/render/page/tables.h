#ifndef REPORT_RENDER_PAGE_TABLES_H
#define REPORT_RENDER_PAGE_TABLES_H

/* The rankings and hitches of a page. */

#include "report/analyze/view.h"

#define PAGE_KEYS \
	{ KEY_PROGRAM, KEY_GROUP, KEY_TARGET, KEY_SITE, KEY_CALL }

NAMED_ARRAY(item_list, const struct rank_item *);

/* Adds the costliest items of the frames that count, and returns their number. After them come
 * those that only other frames have. */
size_t tables_list_items(struct item_list *list, const struct view *view, enum key key);

/* By key, with `items` in that order. */
json_t *tables_to_json(const struct view *view);

/* The worst ones, by frame number. */
json_t *hitches_by_frame(const struct view *view, size_t most);

#endif
