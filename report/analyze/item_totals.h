#ifndef REPORT_ANALYZE_ITEM_TOTALS_H
#define REPORT_ANALYZE_ITEM_TOTALS_H

/* Owns what a run's events and tallies say about each item. Its memory grows with the items. */

#include "report/format/frame.h"
#include "util/hash.h"

/* Sums over timed runs, each with a weight w, a time t and c calls. q is w (w + 1). */
struct moments {
	double runs, w, wt, wc, q, qtt, qtc, qcc;
};

/* Where an item has none of the first kind, the kind that measured least speaks for it. */
enum witness {
	WITNESS_SAMPLES,
	WITNESS_IDLE_SAMPLES, /* in which the GPU may have waited */
	WITNESS_OTHER_RUNS,   /* that were not picked by chance; each weighs 1 */
	WITNESS_IDLE_RUNS,
	WITNESS_COUNT
};

/* Some calls of an item. In a mixed event only those have times whose frame was reduced. */
struct item_part {
	double calls, vertices;
	struct {
		double ns, calls, runs;
		double timings, flushed_timings; /* the sums of timing_share() */
	} clean;
	struct {
		double ns, calls;
	} idle;          /* may hold idle time */
	double variance; /* of the times, where a tally also covered lines that were left out */
};

/* The events of one item, or all mixed events that have the same keys. */
struct item_stats {
	struct item_id {
		const char *keys[KEY_COUNT];
		uintptr_t mixed, category;
	} id;
	struct item_sums {
		struct item_part own, merged; /* in events of its own; in mixed ones */
		struct item_part joined;      /* untimed: their time lies in events of draws */
		struct moments evidence[WITNESS_COUNT];
		double position_sum, positions; /* of its events in their frames, from 0 to 1 */
		double samples, work_groups, fragments;
		double guessed_calls; /* from the samples of lines that have no tally */
	} sums;
	UT_hash_handle hh;
};

static inline double item_stats_calls(const struct item_stats *stats) {
	return stats->sums.own.calls + stats->sums.merged.calls + stats->sums.joined.calls;
}

/* All zero is empty. The frames' strings must be interned, and outlive it. */
struct item_totals {
	struct item_stats *items;
	struct category_sums {
		double samples;
		double uncounted_calls; /* of mixed events that no tally will cover */
	} categories[CATEGORY_COUNT];
	double tallied_calls, untallied_calls;      /* of mixed events; the latter await a tally */
	double lines, ranked_lines, fragment_lines; /* since the last tally */
	double floor_sum, floors;
	bool has_fragments;
	bool has_vertices; /* of merged events too */
	bool in_software;  /* some line has sync timing */
	bool inexact;      /* some counts are shares of a tally, or guesses */
};

/* Every line's tally must be added, after its events if those are. */
void item_totals_add_events(struct item_totals *totals, const struct frame *frame);
void item_totals_add_tally(struct item_totals *totals, const struct frame *frame);

/* Whether some of the lines whose events were added have had no tally yet. */
static inline bool item_totals_awaits_tally(const struct item_totals *totals) {
	return totals->untallied_calls > 0 || totals->ranked_lines > 0;
}

/* After the last line: settles what the tallies leave open. */
void item_totals_close(struct item_totals *totals);

/* Both are closed. Takes the other run's samples of each item that did the same work in both, and
 * returns whether there were any. */
bool item_totals_borrow_samples(struct item_totals *totals, const struct item_totals *other);

/* Forgets all lines, but for how many the next tally covers. */
void item_totals_restart(struct item_totals *totals);
void item_totals_finish(struct item_totals *totals);

#define EACH_ITEM(stats, totals) \
	for (struct item_stats * (stats) = (totals)->items; (stats) != NULL; (stats) = (stats)->hh.next)

/* Whether nearly all calls are made by a bridge, as under Wine or Java, and not by the program. */
bool sites_are_bridged(const struct item_totals *totals);

#endif
