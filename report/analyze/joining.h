#ifndef REPORT_ANALYZE_JOINING_H
#define REPORT_ANALYZE_JOINING_H

/* Makes frames, as a player sees them, out of a report's lines. A row that becomes part of another
 * keeps its place, and stands for no frame. */

#include "report/analyze/rows.h"

/* `rows` are what rows_by_context() gives for `lines`. */
void rows_join(struct frame_row *lines, struct frame_row *const *rows, size_t count);

#endif
