#ifndef REPORT_COMPARE_HISTORY_H
#define REPORT_COMPARE_HISTORY_H

/* Sorts runs into a series for each title and GPU, and finds its trends. docs/store.md gives the
 * rules. */

#include "report/compare/circumstances.h"
#include "report/compare/pool.h"

#define DATE_LENGTH 10

/* The figures that have a trend: the metrics from METRIC_GPU on, and two counts. */
enum { TREND_CALLS = METRIC_COUNT, TREND_VERTICES, TREND_COUNT };

static inline const char *trend_name(int figure) {
	return figure < TREND_CALLS ? metric_names[figure] : work_names[figure - TREND_CALLS];
}

static inline const char *trend_title(int figure) {
	return figure < TREND_CALLS ? metric_titles[figure] : work_titles[figure - TREND_CALLS];
}

/* Repeated runs of one night, with the same tags and driver. */
struct point {
	struct pool pool;
	const struct run *first;    /* speaks for all in date, tags and driver */
	double values[TREND_COUNT]; /* their mean, or NAN */
};

struct trend_finding {
	int figure;
	double change; /* 0.1 is 10% slower */
	const struct point *before, *after;
	struct change_list changes;
	char *culprit; /* for its user to set; it is freed with the history */
};

NAMED_ARRAY(finding_list, struct trend_finding);

struct series {
	const char *title, *gpu, *timing, *detail; /* never NULL */
	int gpu_length;
	char *variant; /* the tags that tell it from others of its title: "scene=docks", or "" */
	struct run_list broken;    /* the runs that crashed or hung, which make no point */
	struct run_list throttled; /* nor do these */
	struct run_list runs;      /* shallow copies too, the oldest first */
	ARRAY(struct point) points;
	struct finding_list steps, creeps;
	struct finding_list warnings; /* the last point is far slower than those before */
};

/* It points into the runs, which must outlive it. */
struct history {
	ARRAY(struct series) series;
};

/* Sorts `runs`, each of which says when it started. */
void history_init(struct history *history, struct run_list *runs, double threshold);
void history_finish(struct history *history);

#endif
