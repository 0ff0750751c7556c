#ifndef REPORT_ANALYZE_LEDGER_H
#define REPORT_ANALYZE_LEDGER_H

/* Owns what a run's events and tallies say about each item. Its memory grows with the items. */

#include "report/frame.h"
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
struct account {
	struct account_id {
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

	/* The estimator's, for the time that no clean event of this account shows. */
	struct estimated {
		double ns, calls;
		double variance, runs, unfitted_ns; /* the parts of its error: see estimator.h */
	} estimated;

	UT_hash_handle hh;
};

static inline double account_calls(const struct account *account) {
	return account->clean.calls + account->idle.calls + account->merged.calls;
}

/* All zero is empty. The frames' strings must be interned, and outlive it. */
struct ledger {
	struct account *accounts;
	double tallied_calls, untallied_calls;      /* of mixed events; the latter await a tally */
	double uncounted_calls[CATEGORY_COUNT];     /* of mixed events that no tally will cover */
	double lines, ranked_lines, fragment_lines; /* since the last tally */
	double floor_sum, floors;
	bool has_fragments;
	bool has_vertices; /* of merged events too */
	bool in_software;  /* some line has sync timing */
	bool prorated;     /* some tally also covered lines that were left out */
};

/* Both return false when memory is short. Every line's tally must be added, after its events if
 * those are. */
bool ledger_add_events(struct ledger *ledger, const struct frame *frame);
bool ledger_add_tally(struct ledger *ledger, const struct frame *frame);

/* Whether some of the lines whose events were added have had no tally yet. */
static inline bool ledger_awaits_tally(const struct ledger *ledger) {
	return ledger->untallied_calls > 0 || ledger->ranked_lines > 0;
}

/* After the last line: settles what the tallies leave open. */
void ledger_close(struct ledger *ledger);

/* Whether the calls of every item are known exactly. */
bool ledger_is_exact(const struct ledger *ledger);

/* The mean time of an empty event. */
double ledger_floor_ns(const struct ledger *ledger);

/* Forgets all lines, but for how many the next tally covers. */
void ledger_restart(struct ledger *ledger);
void ledger_finish(struct ledger *ledger);

#define EACH_ACCOUNT(account, ledger) \
	for (struct account * (account) = (ledger)->accounts; (account) != NULL; \
	     (account) = (account)->hh.next)

#endif
