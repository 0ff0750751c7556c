#ifndef REPORT_RENDER_PAGE_GRID_H
#define REPORT_RENDER_PAGE_GRID_H

/* Chooses the ranges of frames for which the page holds figures. They lie on grids of round steps:
 * on a coarse grid nearly any two points make a range, and on a fine one only near points do. */

#include "util/array.h"

struct span {
	uint64_t first, last;
	uint64_t step; /* if it is one cell of a grid; else 0 */
};

NAMED_ARRAY(span_list, struct span);

/* Adds about `most` spans within `all`, so that a frame lies in about `most_covers` of them. Then
 * sorts the list, and drops what it has twice. */
void grid_add_spans(struct span_list *spans, struct span all, size_t most, double most_covers);

#endif
