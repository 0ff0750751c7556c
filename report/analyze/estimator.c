#include "report/analyze/estimator.h"

#include <math.h>

#include "util/number.h"

#define DEVIATIONS 1.96

/* Deviations that no number of samples removes. On NVIDIA, OpenArena's three costliest items are
 * within 6% of their held times. On llvmpipe, its smallest draws take 29 to 50 µs alone. */
#define ALONE_ERROR 0.05 /* of a time */
#define COST_ERROR 0.25  /* of what timing adds */
#define MOST_FLOORS 2.5  /* that it adds there: an empty event takes 20 µs */
/* On NVIDIA, the estimates of three titles add up to between 1 and 1.2 times their totals. */
#define MOST_EXCESS 0.25

static double floor_of(const struct item_totals *totals) {
	return totals->floor_sum / most(totals->floors, 1);
}

/* On llvmpipe a draw of one pixel measures between one and two empty events. The cheapest item
 * that has a few runs says where, and keeps a tenth of its time. */
double estimator_event_cost(const struct item_totals *totals) {
	double cost_ns = (totals->in_software ? 2 : 1) * floor_of(totals);
	EACH_ITEM(stats, totals) {
		const struct item_sums *sums = &stats->sums;
		double runs = sums->own.clean.runs + sums->merged.clean.runs;
		if (runs >= 8 && stats->id.category == CATEGORY_RENDER) {
			cost_ns = least(cost_ns, 0.9 * (sums->own.clean.ns + sums->merged.clean.ns) / runs);
		}
	}
	return most(cost_ns, floor_of(totals));
}

static double call_ns(const struct moments *runs) {
	return runs->wc > 0 ? runs->wt / runs->wc : INFINITY;
}

/* The second term allows for one run of twice the mean that the samples may have missed. */
static double relative_variance(const struct moments *runs) {
	double rate = call_ns(runs);
	double squares = runs->qtt - 2 * rate * runs->qtc + rate * rate * runs->qcc;
	double effective_runs = most(runs->w * runs->w / runs->q, 1);
	return most(squares, 0) / most(runs->wt * runs->wt, 1) + 1 / pow(effective_runs, 2);
}

struct share estimator_share(const struct item_totals *totals, const struct item_stats *stats,
                             const struct item_part *part, const struct busy_time *busy) {
	const struct moments *all = stats->sums.evidence;
	const struct moments *runs = all;
	for (int i = 1; all[WITNESS_SAMPLES].runs == 0 && i < WITNESS_COUNT; i++) {
		runs = call_ns(&all[i]) < call_ns(runs) ? &all[i] : runs;
	}
	double timings = busy->cost.everywhere ? part->clean.timings : part->clean.flushed_timings;
	/* With no flushed frame the total is an upper bound, and so events count as they are. */
	double idle_ns = busy->any_flushed ? part->idle.ns : 0;
	double idle_calls = busy->any_flushed ? part->idle.calls : 0;
	double untimed = most(part->calls - part->clean.calls - part->idle.calls, 0);
	bool is_sampled =
	    totals->categories[stats->id.category].samples > 0 || stats->sums.joined.calls > 0;
	struct share share = {.known_ns = most(part->clean.ns - busy->cost.event_ns * timings, 0) +
	                                  part->idle.ns - idle_ns,
	                      .variance = part->variance,
	                      .unseen = runs->runs > 0 && is_sampled ? 0 : untimed,
	                      .at_most_ns = runs->runs > 0 ? 0 : idle_ns};
	if (runs->runs > 0) {
		double merged_ns = (untimed - share.unseen) * call_ns(runs);
		share.ns = merged_ns + least(idle_calls * call_ns(runs), idle_ns);
		share.runs = share.ns * runs->w / most(runs->wt, 1);
		/* Reports with no tally had their samples in fours, and the calls are guessed from them. */
		share.variance +=
		    pow(share.ns, 2) * relative_variance(runs) +
		    4 * pow(stats->sums.guessed_calls * call_ns(runs), 2) / runs->runs * (merged_ns > 0);
		/* Runs that were not picked by chance say no more of the merged ones than one sample. */
		share.variance += runs >= &all[WITNESS_OTHER_RUNS] ? pow(merged_ns, 2) : 0;
	}
	return share;
}

void share_add(struct share *sum, struct share more, double factor) {
	sum->known_ns += factor * more.known_ns;
	sum->ns += factor * more.ns;
	sum->runs += factor * more.runs;
	sum->variance += factor * more.variance;
	sum->unseen += factor * more.unseen;
	sum->at_most_ns += factor * more.at_most_ns;
}

/* The least time, from `rate` up, that has to come off each run, or each unit of variance, for the
 * estimates to fit into `room_ns`. */
static double fitting_rate(const struct share *shares, size_t count, bool by_variance, double rate,
                           double room_ns) {
	for (;;) {
		struct share left = {0};
		for (const struct share *each = shares; each < shares + count; each++) {
			share_add(&left, *each, each->ns > rate * (by_variance ? each->variance : each->runs));
		}
		double units = by_variance ? left.variance : left.runs;
		if (units == 0 || (left.ns - room_ns) / units <= rate) {
			return rate;
		}
		rate = (left.ns - room_ns) / units;
	}
}

double estimator_settle(struct share *shares, size_t count, const struct item_totals *totals,
                        const struct busy_time *busy, size_t category) {
	struct share all = {0};
	for (size_t i = 0; i < count; i++) {
		share_add(&all, shares[i], 1);
	}
	double room_ns = most(busy->category_ns[category] - all.known_ns, 0);
	/* On a GPU timing may add nothing, so only an excess that chance cannot explain comes off. */
	double chance_ns =
	    hypot(DEVIATIONS * hypot(sqrt(all.variance), ALONE_ERROR * least(all.ns, room_ns)),
	          room_ns * (busy->high_ns / most(busy->total_ns, 1) - 1));
	double fit_ns = room_ns + (totals->in_software ? 0 : least(chance_ns, MOST_EXCESS * room_ns));
	double floor_ns = totals->in_software ? floor_of(totals) : 0;
	double cost_ns = fitting_rate(shares, count, false, floor_ns, fit_ns);
	cost_ns = floor_ns > 0 ? least(cost_ns, MOST_FLOORS * floor_ns) : cost_ns;
	double fit_error_ns = (cost_ns > 0) * sqrt(all.variance) / most(all.runs, 1);
	for (struct share *share = shares; share < shares + count; share++) {
		/* Times are skewed, so the interval is even on a scale of logarithms. */
		double gross_ns = share->ns > 0 ? share->ns : share->known_ns;
		double spread = exp(DEVIATIONS * sqrt(share->variance) / most(gross_ns, 1));
		share->ns = clamp(share->ns - cost_ns * share->runs, 0, room_ns);
		double own_runs = share->runs * (1 - share->runs / most(all.runs, 1));
		share->lasting_ns =
		    (all.runs > 0) * DEVIATIONS *
		    hypot(ALONE_ERROR * (share->known_ns + share->ns), COST_ERROR * cost_ns * own_runs);
		double margin_ns = hypot(share->lasting_ns, DEVIATIONS * fit_error_ns * own_runs);
		/* A call that was never timed is taken as one sample of a usual one. */
		double unseen_ns =
		    share->unseen * room_ns / most(all.runs + all.unseen, 1) * exp(DEVIATIONS);
		share->below_ns = hypot(gross_ns * (1 - 1 / spread), margin_ns);
		share->above_ns = hypot(least(gross_ns * (spread - 1) + unseen_ns + share->at_most_ns,
		                              most(room_ns - share->ns, sqrt(share->variance))),
		                        margin_ns);
	}
	/* What is still too much comes from runs that were held up, and so from uncertain items. */
	double rate = fitting_rate(shares, count, true, 0, fit_ns);
	for (struct share *share = shares; share < shares + count; share++) {
		share->ns = most(share->ns - rate * share->variance, 0);
		room_ns -= share->ns;
	}
	return room_ns;
}
