#ifndef REPORT_ANALYZE_ITEM_TOTALS_H
#define REPORT_ANALYZE_ITEM_TOTALS_H

/* Owns what a run's events and tallies say about each item. Its memory grows with the items. */

#include "report/format/frame.h"
#include "util/hash.h"

/* Weighted sums over events of one item, with a time t and c calls each. */
struct moments {
	double events, weight, t, c;
	struct {
		double weight, t, c, tt, tc, cc;
	} squared; /* the same with squared weights, which the variance needs */
	/* An event's tail is what it takes beyond twice the item's usual time. It is not part of t. */
	double usual_call_ns;
	struct {
		double sum, squares, largest;
		double plain_sum, plain_squares; /* not weighted */
	} tail;
	double slowest_call_ns, second_call_ns; /* t / c of the two slowest events */
	double slowest_calls;                   /* weighted */
};

/* The events of one item, or all mixed events that have the same keys. */
struct item_stats {
	struct item_id {
		const char *keys[KEY_COUNT];
		uintptr_t mixed, category;
	} id;

	struct {
		double ns, calls;
		double events;
		double timings, flushed_timings; /* the sums of timing_share() */
	} clean;                             /* events without idle time */
	struct {
		double ns, calls;
	} idle;                         /* the other events */
	double position_sum, positions; /* of its events in their frames, from 0 to 1 */
	double vertices;                /* of both */
	double work_groups, fragments;  /* of all its calls */
	struct {
		double calls, vertices;
	} merged; /* what it has in mixed events */
	/* Only for lines without a tally. */
	struct {
		double sampled_calls, split_calls;
	} guessed;
	struct moments samples;     /* standing for the merged runs */
	struct moments any_samples; /* with those that may hold idle time */
	struct moments all;         /* standing for all runs */
	/* In frames that were reduced, runs that had been timed alone are among the merged ones. */
	struct kept_runs {
		double ns, calls, runs;
		double timings; /* the sum of timing_share() */
	} kept_clean, kept_idle;
	/* Of their times, where a tally also covered lines that were left out. */
	double prorated_variance;

	/* The estimator's, for the time that no clean event of this item shows. */
	struct estimated {
		double ns, calls;
		double variance, runs, unfitted_ns; /* the parts of its error: see estimator.h */
	} estimated;

	UT_hash_handle hh;
};

static inline double item_stats_calls(const struct item_stats *stats) {
	return stats->clean.calls + stats->idle.calls + stats->merged.calls;
}

/* All zero is empty. The frames' strings must be interned, and outlive it. */
struct item_totals {
	struct item_stats *items;
	double tallied_calls, untallied_calls;      /* of mixed events; the latter await a tally */
	double uncounted_calls[CATEGORY_COUNT];     /* of mixed events that no tally will cover */
	double lines, ranked_lines, fragment_lines; /* since the last tally */
	double floor_sum, floors;
	bool has_fragments;
	bool has_vertices; /* of merged events too */
	bool in_software;  /* some line has sync timing */
	bool prorated;     /* some tally also covered lines that were left out */
};

/* Every line's tally must be added, after its events if
 * those are. */
void item_totals_add_events(struct item_totals *totals, const struct frame *frame);
void item_totals_add_tally(struct item_totals *totals, const struct frame *frame);

/* Whether some of the lines whose events were added have had no tally yet. */
static inline bool item_totals_awaits_tally(const struct item_totals *totals) {
	return totals->untallied_calls > 0 || totals->ranked_lines > 0;
}

/* After the last line: settles what the tallies leave open. */
void item_totals_close(struct item_totals *totals);

/* Whether the calls of every item are known exactly. */
bool item_totals_is_exact(const struct item_totals *totals);

/* The mean time of an empty event. */
double item_totals_floor_ns(const struct item_totals *totals);

/* Forgets all lines, but for how many the next tally covers. */
void item_totals_restart(struct item_totals *totals);
void item_totals_finish(struct item_totals *totals);

#define EACH_ITEM(stats, totals) \
	for (struct item_stats * (stats) = (totals)->items; (stats) != NULL; (stats) = (stats)->hh.next)

/* Under Wine, Java and the like, GL calls are made by a bridge, and not by the program's own code.

 * Whether nearly all calls have their site in such a bridge. */
bool sites_are_bridged(const struct item_totals *totals);

#endif
