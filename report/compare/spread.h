#ifndef REPORT_COMPARE_SPREAD_H
#define REPORT_COMPARE_SPREAD_H

/* How far repeated runs of one program lie apart. */

#include "report/compare/parting.h"
#include "report/compare/pool.h"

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

/* It points into the runs. */
struct spread {
	const struct run_list *runs;
	struct pool pool;         /* of the kind that has most runs; never empty */
	const struct run *middle; /* by frame rate, or failing that by GPU time */
	struct parting parting;
	struct buffer left_out; /* sentences, each ended by a NUL */
};

void spread_init(struct spread *spread, const struct run_list *runs);
void spread_finish(struct spread *spread);

double spread_figure_of(const struct run *run, enum spread_figure figure);

/* Over the pooled runs: of one figure, and of the time of one item. */
struct distribution spread_of_figure(const struct spread *spread, enum spread_figure figure);
struct distribution spread_of_item(const struct spread *spread, enum key key, const char *name);

#endif
