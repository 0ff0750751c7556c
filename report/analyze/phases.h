#ifndef REPORT_ANALYZE_PHASES_H
#define REPORT_ANALYZE_PHASES_H

/* Tells play from start-up, loading screens and menus. docs/analysis.md gives the rules. */

#include "report/analyze/rows.h"
#include "util/array.h"

enum phase_kind { PHASE_PLAY, PHASE_START_UP, PHASE_LOADING, PHASE_MENU, PHASE_KIND_COUNT };
extern const char *const phase_kind_names[PHASE_KIND_COUNT];

struct phase {
	enum phase_kind kind;
	uint64_t first, last; /* frame numbers */
	uint64_t frames, hitches;
	double ns;
};

/* In order, and with no gaps between them. Empty if the whole run is play. */
struct phases {
	struct phase *items;
	size_t count, capacity;
};

/* From analysed rows. Returns false when memory is short. */
bool phases_find(struct phases *phases, const struct frame_row *rows, size_t count);

/* Whether the frame lies in a phase other than play. */
bool phases_set_aside(const struct phases *phases, uint64_t frame);

#endif
