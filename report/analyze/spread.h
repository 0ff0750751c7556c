#ifndef REPORT_ANALYZE_SPREAD_H
#define REPORT_ANALYZE_SPREAD_H

/* How far repeated runs of one program lie apart. */

#include "report/analyze/ending.h"
#include "report/analyze/stats.h"
#include "report/analyze/view.h"

#define SPREAD_ITEMS 5

enum spread_figure {
	SPREAD_FPS,
	SPREAD_LOW_FPS,
	SPREAD_MEDIAN,
	SPREAD_P99,
	SPREAD_GPU,
	SPREAD_HITCHES,
	SPREAD_FIGURES
};

/* What is kept of one run. It owns its texts. */
struct run_figures {
	char *path;
	char *kind; /* runs that differ in this are never pooled */
	enum ending ending;
	bool broken; /* it hung or was killed, unlike most of its kind */
	uint64_t frames;
	double values[SPREAD_FIGURES];
	json_t *items; /* by name, the ms a frame of each */
};

struct run_list {
	struct run_figures *items;
	size_t count, capacity;
};

/* Returns false when memory is short. */
bool run_list_add(struct run_list *runs, const struct view *view);
/* After the last run: finds the broken ones. Each kind keeps at least one that is not. */
void run_list_close(struct run_list *runs);
void run_list_finish(struct run_list *runs);

/* The run with the median frame rate, or failing that GPU time, of the kind that has most runs.
 * Broken runs have no say in the median. */
const struct run_figures *run_list_middle(const struct run_list *runs);

struct item_spread {
	const struct rank_item *item;
	struct distribution ms;
};

/* Over the runs that are pooled with the middle one. */
struct spread {
	const struct run_list *runs;
	const struct run_figures *middle;
	struct distribution figures[SPREAD_FIGURES];
	struct item_spread items[SPREAD_ITEMS]; /* the costliest of the middle run */
	size_t item_count;
};

/* `view` is of the middle run. Returns false when memory is short. */
bool spread_init(struct spread *spread, const struct run_list *runs,
                 const struct run_figures *middle, const struct view *view);

static inline bool runs_are_alike(const struct run_figures *a, const struct run_figures *b) {
	return strcmp(a->kind, b->kind) == 0;
}

static inline bool run_is_pooled(const struct run_figures *run, const struct run_figures *middle) {
	return runs_are_alike(run, middle) && !run->broken;
}

#endif
