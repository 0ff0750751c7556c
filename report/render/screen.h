#ifndef REPORT_RENDER_SCREEN_H
#define REPORT_RENDER_SCREEN_H

/* What the parts of the summary's text share. */

#include "report/analyze/view.h"
#include "report/render/table.h"
#include "util/buffer.h"

struct screen {
	FILE *out;
	const struct view *view;
	const struct summary *summary;
	bool colour;
};

static inline const char *styled(const struct screen *screen, const char *style) {
	return screen->colour ? style : NULL;
}

static inline double percent(double part, double whole) {
	return whole > 0 ? 100 * part / whole : 0;
}

/* An item of the view's ranking, with its title and its function. Holds text from the program. */
void item_add_name(struct buffer *out, const struct view *view, const struct rank_item *item);
bool item_is_estimate(const struct rank_item *item);

/* The line that names the costliest item if that is clear, and the table of items. */
void print_lead(const struct screen *screen);
void print_ranking(const struct screen *screen);

/* What the render thread did; whose code the CPU ran; and the table of functions. */
void print_thread(const struct screen *screen);
void print_cpu_shares(const struct screen *screen);
void print_functions(const struct screen *screen);

#endif
