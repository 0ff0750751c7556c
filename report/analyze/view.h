#ifndef REPORT_ANALYZE_VIEW_H
#define REPORT_ANALYZE_VIEW_H

#include "report/analyze/summary.h"
#include "report/analyze/symbols.h"
#include "report/read/reader.h"

/* A settled summary, and what is needed to present it. */
struct view {
	const char *file;
	const struct reader *reader;
	const struct summary *summary;
	struct symbols *symbols;
	enum key by;
	size_t top; /* the most items and hitches to list */
};

/* The function behind an item of a ranking, where its calls have one site. */
struct symbol view_symbol(const struct view *view, enum key key, const struct rank_item *item);

/* The number of frames that the rankings cover. */
double view_ranked_frames(const struct view *view);

/* A setting of the run, or "" if the report does not say. */
const char *view_setting(const struct view *view, const char *name);

#endif
