#ifndef REPORT_RENDER_SCREEN_H
#define REPORT_RENDER_SCREEN_H

/* What the parts of the summary's text share. */

#include "report/analyze/finding.h"
#include "report/render/table.h"
#include "util/buffer.h"

struct screen {
	FILE *out;
	const struct view *view;
	const struct summary *summary;
};

static inline double percent(double part, double whole) {
	return whole > 0 ? 100 * part / whole : 0;
}

bool item_is_estimate(const struct rank_item *item);

void print_ranking(const struct screen *screen);

/* What the render thread did; whose code the CPU ran; and the table of functions. */
void print_thread(const struct screen *screen);
void print_cpu_shares(const struct screen *screen);
void print_functions(const struct screen *screen);

#endif
