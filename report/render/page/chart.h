#ifndef REPORT_RENDER_PAGE_CHART_H
#define REPORT_RENDER_PAGE_CHART_H

/* What the page draws over time. */

#include "report/analyze/view.h"
#include "report/render/page/texts.h"

/* One row of the whole run; or where there are too many, several. Times are sums. */
struct bar {
	size_t row; /* the slowest, which stands for them */
	uint64_t number, first, last;
	int64_t slowest_ns; /* NO_TIME if none sets the pace */
	double frames, paced_frames, timed_frames;
	double paced_ns, category_ns[CATEGORY_COUNT], gpu_ns;
	uint32_t hitches;
	uint8_t bound; /* as in a row */
	bool counts;   /* as play, or whatever was asked for */
};

struct chart {
	ARRAY(struct bar) bars;
	size_t stride; /* rows a bar */
};

/* The frames that count appear as their own analysis has them, so that they agree with it. */
void chart_init(struct chart *chart, const struct view *view, size_t most_bars);
void chart_finish(struct chart *chart);

/* The number of bars, and a column for each of their members. Times are in microseconds a frame. */
json_t *chart_to_json(const struct chart *chart);

json_t *memory_to_json(const struct summary *summary);

/* Evenly spread pictures of a run with a fixed step: their frames and data URLs. */
json_t *pictures_to_json(const struct summary *summary, size_t room);

/* Null without stacks. Else flat lists of `nodes` (parent or -1; and as texts its function, full
 * name, kind, owner and entry point) and `samples` (frame number less the one before, node,
 * microseconds). If `stride` is over 1, only one sample in so many was kept, and stands for the
 * others; hitches keep all of theirs. */
json_t *stacks_to_json(const struct summary *summary, struct page_texts *texts, size_t room);

#endif
