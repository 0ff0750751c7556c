#ifndef REPORT_RENDER_PAGE_SELECTIONS_H
#define REPORT_RENDER_PAGE_SELECTIONS_H

/* Figures, tables and hitches for each choice of frames that the page offers. The page computes
 * none of them: each range is analysed here just as `summary --frames` does it. */

#include "report/analyze/view.h"
#include "report/render/page/grid.h"

enum range_state { RANGE_DUE, RANGE_PUT_OFF, RANGE_BEGUN };

struct selections {
	const struct view *view;
	struct span_list spans;
	struct summary **open; /* for each span, while its lines come */
	size_t *last_rows;     /* for each span, of the whole run */
	enum range_state *states;
	size_t row, open_count, most_open;
	size_t top;
	struct stack_tree tree;  /* which all open summaries borrow */
	struct item_totals idle; /* as that of a summary which has skipped every line so far */
	json_t *main, *ranges, *hitches, *items;
	json_t *item_ids[RANKING_COUNT];
};

/* `room` is in bytes. */
void selections_init(struct selections *selections, const struct view *view, size_t room, int runs);

/* Takes every line of the report, in order. */
void selections_add(struct selections *selections, const struct frame *frame);

/* After the last line. Returns false if the lines must come once more, since there was not memory
 * for all ranges at once. */
bool selections_end_pass(struct selections *selections);

/* The keys "main", "ranges", "hitches", "items" and "columns". */
json_t *selections_to_json(struct selections *selections);
void selections_finish(struct selections *selections);

#endif
