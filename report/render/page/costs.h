#ifndef REPORT_RENDER_PAGE_COSTS_H
#define REPORT_RENDER_PAGE_COSTS_H

/* Shares each item's cost out over time, so that the parts add up to the figure of its ranking.
 *
 * Time is cut into cells of one bar or more. What was timed stays in its cell. What was estimated
 * follows the item's calls, its samples around then, and the GPU time that the cell has left. */

#include "report/render/page/chart.h"

struct costs;

/* `room` is in bytes. It follows the items that the view lists, of play and of the whole run. */
struct costs *costs_create(const struct view *view, const struct chart *chart, size_t room);
void costs_destroy(struct costs *costs);

/* Takes every line of the report, in order. */
void costs_add(struct costs *costs, const struct frame *frame);

/* After the last line. Gives each item in `tables` its `costs`: the columns `timed` and `estimated`
 * in its `unitNs`, `calls` and `samples`. Returns the first bar of each cell. */
json_t *costs_store(struct costs *costs, json_t *tables);

/* The part of an event's time that counts as its work. */
double event_work_ns(const struct busy_time *busy, const struct frame *frame,
                     const struct event *event);

/* Whether that may still hold time in which the GPU waited, and so is replaced by an estimate. */
bool event_is_upper_bound(const struct busy_time *busy, const struct frame *frame,
                          const struct event *event);

#endif
