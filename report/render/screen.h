#ifndef REPORT_RENDER_SCREEN_H
#define REPORT_RENDER_SCREEN_H

/* What the parts of the summary's text share. */

#include "report/analyze/names.h"
#include "report/render/table.h"
#include "util/buffer.h"

struct screen {
	struct sheet sheet;
	const struct view *view;
	const struct summary *summary;
};

static inline double percent(double part, double whole) {
	return whole > 0 ? 100 * part / whole : 0;
}

/* Each is ended by a NUL. */
static inline void print_sentences(struct sheet sheet, const char *style,
                                   const struct buffer *sentences) {
	BUFFER_EACH_STRING (sentence, sentences) {
		sheet_line(sheet, style, "%s", sentence);
	}
}

/* The tables and notes on the frames that count, but for the ranking. */
void print_categories(const struct screen *screen);
void print_all_figures(const struct screen *screen);

void print_ranking(const struct screen *screen);

/* What the render thread did; whose code the CPU ran; and the table of functions. */
void print_thread(const struct screen *screen);
void print_cpu_shares(const struct screen *screen);
void print_functions(const struct screen *screen);

#endif
