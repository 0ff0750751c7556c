#ifndef REPORT_RENDER_PAGE_DETAILS_H
#define REPORT_RENDER_PAGE_DETAILS_H

/* The frames whose events the page holds: all of them if there is room. Otherwise the worst
 * hitches, each costly item's worst frame, and others evenly spread. */

#include "report/render/page/chart.h"

struct details {
	struct page_texts *texts;
	json_t *frames;
	json_t *kinds; /* each is what many events have in common: see kind_of() */
	json_t *kind_ids;
	uint8_t *requests; /* for each row */
	const struct busy_time *busy;
	size_t row, row_count;
	size_t bytes, room, room_for_spread;
	size_t most_events; /* of one frame */
};

/* `room` is in bytes. */
void details_init(struct details *details, const struct view *view, struct page_texts *texts,
                  const struct chart *chart, size_t room);

/* Takes the frame behind each row of the whole run, in order. */
void details_add(struct details *details, const struct frame *frame);

/* The keys "details", "kinds", "eventFields" and "frameFields". */
json_t *details_to_json(const struct details *details);
void details_finish(struct details *details);

#endif
