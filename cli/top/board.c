#include "cli/top/board.h"

#include <inttypes.h>

#include "cli/top/terminal.h"
#include "report/finding/finding.h"
#include "report/render/screen.h"
#include "util/number.h"
#include "util/text.h"

#define AXIS_COLUMNS 10
#define SHARE_COLUMNS 20
#define FIXED_ROWS \
	5 /* below the finding: all but the graph, the categories, the items and the hitches */
#define MORE " ... (more in a taller window)"
#define FINDING_PART 4 /* it has at most one row in so many */

/* Breaks it between words, and returns the next row. Rows from `end` on are only counted. */
static int draw_sentence(const char *text, enum ink ink, int row, int end, int columns) {
	for (; *text != '\0'; row++) {
		size_t length = text_clip(text, strlen(text), (size_t)max64(columns, 1)) ?: 1;
		const char *blank = text[length] != '\0' ? memrchr(text, ' ', length + 1) : NULL;
		length = blank != NULL ? (size_t)(blank - text) : length;
		terminal_put(row, 0, ink, "%.*s", row < end ? (int)length : 0, text);
		text += length + (blank != NULL);
	}
	return row;
}

static int draw_finding(const struct board *board, int row, struct terminal_size size) {
	const struct summary *summary = board->view->summary;
	SCOPED struct buffer sentences = {0};
	SCOPED struct buffer warnings = {0};
	int end = row + size.rows / FINDING_PART;
	int place = 0;
	finding_add_sentences(&sentences, board->finding);
	finding_add_warnings(&warnings, board->finding);
	BUFFER_EACH_STRING (sentence, &sentences) {
		row = draw_sentence(sentence, place++ == LIMIT_SENTENCE ? INK_ACCENT : INK_PLAIN, row, end,
		                    size.columns);
	}
	BUFFER_EACH_STRING (warning, &warnings) {
		row = draw_sentence(warning, INK_WARNING, row, end, size.columns);
	}
	if (row > end) {
		terminal_put(end - 1, (int)max64(size.columns - (int)strlen(MORE), 0), INK_FAINT, MORE);
		row = end;
	}
	terminal_put(row, 0, INK_FAINT,
	             "The last %.1f s, up to frame %" PRIu64 ": median %.2f ms, p99 %.2f ms",
	             summary->paced_ns / 1e9, summary->rows.items[summary->rows.count - 1].number,
	             summary->frame_time.median, summary->frame_time.p99);
	return row + 1;
}

/* Each column is the slowest frame of its stretch of time. */
static int draw_graph(const struct summary *summary, int row, int height, int columns) {
	const struct distribution *times = &summary->frame_time;
	double top_ms = least(times->max, 3 * times->p95);
	double column_ns =
	    (double)(summary->last_end_ns - summary->first_start_ns) / most(columns - AXIS_COLUMNS, 1);
	if (top_ms <= 0 || height < 2) {
		return row;
	}
	terminal_put(row, 0, INK_FAINT, "%6.*f ms", top_ms < 10 ? 2 : top_ms < 1000, top_ms);
	terminal_put(row + height - 1, 0, INK_FAINT, "%6d ms", 0);
	for (int column = AXIS_COLUMNS; column < columns; column++) {
		double from_ns = (double)summary->first_start_ns + column_ns * (column - AXIS_COLUMNS);
		const struct frame_row *slowest = &(struct frame_row){0};
		ARRAY_EACH (frame, &summary->rows) {
			bool overlaps = (double)frame->start_ns < from_ns + column_ns &&
			                (double)(frame->start_ns + frame->frame_ns) > from_ns;
			slowest =
			    frame->paced && overlaps && frame->frame_ns > slowest->frame_ns ? frame : slowest;
		}
		int eighths = (int)(8 * height * least(to_ms(slowest->frame_ns) / top_ms, 1) + 0.5);
		for (int level = 0; level < height; level++) {
			terminal_put_block(row + height - 1 - level, column,
			                   slowest->hitch ? INK_WARNING : INK_BAR, eighths - 8 * level);
		}
	}
	return row + height;
}

static bool is_in_use(const struct summary *summary, int category) {
	return summary->category_calls[category] > 0;
}

static int draw_categories(const struct summary *summary, int row) {
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		if (!is_in_use(summary, category)) {
			continue;
		}
		double ms = summary->categories[category].mean;
		double share = percent(ms, summary->gpu_time.mean);
		bool untimed = category == CATEGORY_COMPUTE && summary->caveats & CAVEAT_COMPUTE_UNTIMED;
		int column = terminal_put(row, 0, INK_PLAIN, "%9.3f ms %5.1f%%  %-8s%s", ms, share,
		                          category_names[category], untimed ? "not timed" : "");
		for (int i = 0; i < (int)(share / 100 * SHARE_COLUMNS + 0.5); i++) {
			terminal_put_block(row, column + i, INK_BAR, 6);
		}
		row++;
	}
	return row;
}

static int draw_items(const struct view *view, int row, int most_rows) {
	const struct ranking *ranking = &view->summary->rankings[view->by];
	int column = terminal_put(row++, 0, INK_BOLD, "Costliest by %s", key_names[view->by]);
	terminal_put(row - 1, column, INK_FAINT, "%s",
	             view_lead(view, view->by).item != NULL ? "" : "  (the order is not certain)");
	for (size_t i = 0; i < ranking->items.count && (int)i < most_rows; i++, row++) {
		const struct rank_item *item = &ranking->items.items[i];
		double ms = item->ns / 1e6 / summary_ranked_frames(view->summary);
		SCOPED struct buffer text = {0};
		buffer_printf(&text, "%s%.3f", item_is_estimate(item) ? "~" : "", ms);
		column = terminal_put(row, 0, INK_PLAIN, "%9s ms %5.1f%%  ", buffer_text(&text),
		                      percent(ms, view->summary->gpu_time.mean));
		buffer_clear(&text);
		item_add_name(&text, item_name_of(view, item));
		terminal_put(row, column, INK_PLAIN, "%s", buffer_text(&text));
	}
	return row;
}

static void draw_hitches(const struct recent *recent, int row, int end) {
	terminal_put(row++, 0, INK_BOLD, "%s",
	             recent->hitch_count > 0 ? "Latest hitches" : "No hitch so far");
	for (size_t i = 0; i < recent->hitch_count && row < end; i++, row++) {
		const struct recent_hitch *hitch = &recent->hitches[i];
		int column = terminal_put(row, 0, INK_WARNING, "%9.1f ms", to_ms(hitch->ns));
		terminal_put(row, column, INK_PLAIN, "  frame %" PRIu64 ", %.0f s ago: %s", hitch->frame,
		             (double)(recent->latest.last_end_ns - hitch->end_ns) / 1e9,
		             hitch->explanation);
	}
}

static void draw_view(const struct board *board, struct terminal_size size) {
	const struct summary *summary = board->view->summary;
	int row = draw_finding(board, 2, size);
	int fixed_rows = row + FIXED_ROWS;
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		fixed_rows += is_in_use(summary, category);
	}
	int spare = (int)max64(size.rows - fixed_rows, 0);
	int graph_rows = (int)min64(spare * 2 / 5, 12);
	row = draw_graph(summary, row, graph_rows, size.columns);
	row = draw_categories(summary, row + 1);
	draw_hitches(board->recent, draw_items(board->view, row, (spare - graph_rows + 1) * 3 / 5 + 1),
	             size.rows - 1);
}

void board_draw(const struct board *board) {
	struct terminal_size size = terminal_clear();
	terminal_put(0, 0, INK_BOLD, "%s", board->heading);
	terminal_put(1, 0, INK_PLAIN, "%s", board->state);
	if (board->view != NULL) {
		draw_view(board, size);
	}
	terminal_put(size.rows - 1, 0, INK_PLAIN, "%*s", size.columns, "");
	if (board->message[0] != '\0') {
		terminal_put(size.rows - 1, 0, INK_ACCENT, "%s", board->message);
	} else {
		terminal_put(size.rows - 1, 0, INK_FAINT, "q quit  b rank by  s snapshot%s",
		             board->has_controls ? "  c start or stop capture" : "");
	}
	terminal_show();
}
