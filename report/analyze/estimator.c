#include "report/analyze/estimator.h"

#include <math.h>

#include "report/analyze/stats.h"
#include "util/number.h"

#define BISECTIONS 80
#define ENOUGH_SAMPLES 8
#define BOUNDING_SAMPLES 3
#define BOUND_SLACK 2 /* among others, an event can read less than its work takes alone */
#define TAIL_DEVIATIONS 4
/* What an item's own runs are weighed against, in runs: the usual time, and the usual spread. */
#define USUAL_TIME_RUNS 1.5
#define USUAL_SPREAD_RUNS 3
/* Deviations as parts of a time: the least of a run, and that of an item that was never timed. */
#define LEAST_SPREAD 0.3
#define UNTIMED_SPREAD 3
#define GUESS_INFLATION 4 /* without a tally, samples were neighbours, and so not independent */

/* Deviations that no number of samples removes, as parts of what timing adds and of the time. */
#define OWN_COST_ERROR 0.25
#define COMMON_COST_ERROR 0.25
#define OWN_SCALE_ERROR 0.05
#define COMMON_SCALE_ERROR 0.6
#define SMALLEST_SCALE 0.4

/* One category. */
struct problem {
	struct item_totals *totals;
	struct fit *fit;
	size_t category;
	double cost_ns; /* what timing is expected to add to a run */
	double spread;  /* the usual variance of a run, as a part of its squared time */
	double call_ns; /* the usual time of a call */
	double events, tail, tail_squares; /* of all items */
};

double estimator_event_cost(const struct item_totals *totals) {
	double floor_ns = item_totals_floor_ns(totals);
	double cost_ns = totals->in_software ? 2 * floor_ns : floor_ns;
	EACH_ITEM(stats, totals) {
		double events = stats->clean.events + stats->kept_clean.runs;
		if (events >= ENOUGH_SAMPLES && stats->id.category == CATEGORY_RENDER) {
			cost_ns = least(cost_ns, 0.9 * (stats->clean.ns + stats->kept_clean.ns) / events);
		}
	}
	return most(cost_ns, floor_ns);
}

double item_stats_clean_ns(const struct item_stats *stats, struct timing_cost cost) {
	double timings = cost.everywhere ? stats->clean.timings : stats->clean.flushed_timings;
	return most(stats->clean.ns - cost.event_ns * timings, 0);
}

void estimated_add(struct estimated *sum, const struct estimated *part) {
	sum->ns += part->ns;
	sum->calls += part->calls;
	sum->variance += part->variance;
	sum->runs += part->runs;
	sum->unfitted_ns += part->unfitted_ns;
}

/* The covariance of a part with a sum that includes it. */
static double covariance(const struct fit *fit, const struct estimated *part,
                         const struct estimated *sum) {
	return part->variance + fit->cost_variance * part->runs * sum->runs +
	       pow(COMMON_SCALE_ERROR, 2) * part->unfitted_ns * sum->unfitted_ns;
}

double fit_variance(const struct fit *fit, const struct estimated *part) {
	double whole = covariance(fit, &fit->sum, &fit->sum);
	double explained = whole > 0 ? pow(covariance(fit, part, &fit->sum), 2) / whole : 0;
	return most(covariance(fit, part, part) - explained, 0);
}

static double effective_events(const struct moments *sums) {
	return sums->weight > 0 ? sums->weight * sums->weight / sums->squared.weight : 0;
}

static double untimed_calls(const struct item_stats *stats) {
	return most(stats->merged.calls - stats->kept_clean.calls - stats->kept_idle.calls, 0);
}

static const struct moments *evidence_of(const struct item_stats *stats) {
	bool for_merged = untimed_calls(stats) > stats->idle.calls + stats->kept_idle.calls;
	bool enough =
	    effective_events(&stats->samples) >= ENOUGH_SAMPLES || stats->guessed.sampled_calls > 0;
	return for_merged && enough ? &stats->samples : &stats->all;
}

/* The variance of one event about what its calls let expect. */
static double residual_variance(const struct moments *sums, double cost_ns) {
	double call_ns = (sums->t - cost_ns * sums->weight) / sums->c;
	double squares = sums->squared.tt - 2 * cost_ns * sums->squared.t -
	                 2 * call_ns * sums->squared.tc + cost_ns * cost_ns * sums->squared.weight +
	                 2 * cost_ns * call_ns * sums->squared.c + call_ns * call_ns * sums->squared.cc;
	return most(squares, 0) / sums->squared.weight;
}

static double open_calls(const struct problem *problem, const struct item_stats *stats) {
	if (stats->id.category != problem->category) {
		return 0;
	}
	if (!problem->fit->by_item) {
		return stats->idle.calls;
	}
	return stats->id.mixed == 0 ? stats->idle.calls + stats->kept_idle.calls + untimed_calls(stats)
	                            : 0;
}

/* Mixed events are shared out if there are samples, or if nearly all their items were timed. */
static bool can_share_by_item(const struct problem *problem) {
	double merged = 0;
	double timed = 0;
	EACH_ITEM(stats, problem->totals) {
		if (stats->id.category == problem->category && stats->merged.calls > 0) {
			if (stats->samples.events > 0) {
				return true;
			}
			merged += stats->merged.calls;
			timed += stats->all.events > 0 ? stats->merged.calls
			                               : stats->merged.calls - untimed_calls(stats);
		}
	}
	return merged > 0 && timed >= 0.9 * merged;
}

static void find_usual(struct problem *problem) {
	double freedom = 0;
	double spreads = 0;
	double calls = 0;
	double ns = 0;
	EACH_ITEM(stats, problem->totals) {
		const struct moments *sums = evidence_of(stats);
		double own_calls = open_calls(problem, stats);
		if (own_calls > 0 && sums->t > 0 && sums->c > 0) {
			double events = effective_events(sums);
			spreads +=
			    events * residual_variance(sums, problem->cost_ns) / pow(sums->t / sums->weight, 2);
			freedom += events - 1;
			problem->events += sums->events;
			problem->tail += sums->tail.plain_sum;
			problem->tail_squares += sums->tail.plain_squares;
			calls += own_calls;
			ns +=
			    own_calls * most(sums->t - problem->cost_ns * sums->weight, sums->t / 10) / sums->c;
		}
	}
	problem->spread = most((spreads + 1) / (freedom + 1), pow(LEAST_SPREAD, 2));
	problem->call_ns = calls > 0 ? ns / calls : 1;
}

/* What the tails of the other items let expect of this one's, and how far it may be from that. */
static struct estimate usual_tail(const struct problem *problem, const struct moments *sums) {
	double others = most(problem->events - sums->events, 1);
	return (struct estimate){.mean = sums->weight * (problem->tail - sums->tail.plain_sum) / others,
	                         .variance = sums->squared.weight *
	                                     most(problem->tail_squares - sums->tail.plain_squares, 0) /
	                                     others};
}

/* A busy machine holds up the runs of all items alike. So a tail is the item's own only if more
 * than one run shows it, and as far as it stands out from those of the others. */
static double own_tail(const struct problem *problem, const struct moments *sums) {
	struct estimate usual = usual_tail(problem, sums);
	return most(sums->tail.sum - sums->tail.largest - usual.mean -
	                TAIL_DEVIATIONS * sqrt(usual.variance),
	            0);
}

/* A few runs that were slow by luck must not make an item the costliest. So the slowest counts as
 * the second slowest, and few runs lean towards a usual call. */
static double steady_call_ns(const struct problem *problem, const struct moments *sums) {
	double excess_ns =
	    sums->events > 1 ? (sums->slowest_call_ns - sums->second_call_ns) * sums->slowest_calls : 0;
	double own_ns =
	    most(sums->t + own_tail(problem, sums) - excess_ns - problem->cost_ns * sums->weight, 0) /
	    sums->c;
	double usual_ns = clamp(problem->call_ns, own_ns / 3, 3 * sums->t / sums->c);
	double doubt = USUAL_TIME_RUNS * least(problem->spread, 1);
	return own_ns + (usual_ns - own_ns) * doubt / (doubt + effective_events(sums));
}

/* `call_ns` may come from a heavier part of the run than the open calls. What was measured of
 * those, even with idle time, is an upper bound. */
static double open_ns(const struct problem *problem, const struct item_stats *stats,
                      double call_ns) {
	struct kept_runs kept = problem->fit->by_item ? stats->kept_idle : (struct kept_runs){0};
	double idle_ns =
	    least((stats->idle.calls + kept.calls) * call_ns, BOUND_SLACK * (stats->idle.ns + kept.ns));
	const struct moments *any = &stats->any_samples;
	if (any->events >= BOUNDING_SAMPLES) {
		call_ns = least(call_ns, BOUND_SLACK * (any->t + any->tail.sum) / any->c);
	}
	return idle_ns + (problem->fit->by_item ? untimed_calls(stats) * call_ns : 0);
}

static struct estimated estimate_alone(const struct problem *problem,
                                       const struct item_stats *stats) {
	const struct moments *sums = evidence_of(stats);
	double calls = open_calls(problem, stats);
	if (calls == 0) {
		return (struct estimated){0};
	}
	if (sums->c == 0) {
		double ns = open_ns(problem, stats, problem->call_ns);
		ns = untimed_calls(stats) < 1 ? least(ns, stats->idle.ns + stats->kept_idle.ns) : ns;
		return (struct estimated){ns, calls, pow(UNTIMED_SPREAD * ns, 2), .unfitted_ns = ns};
	}
	double events = effective_events(sums);
	double run_ns = sums->t / sums->weight;
	double runs = calls * sums->weight / sums->c;
	double ns = open_ns(problem, stats, steady_call_ns(problem, sums));
	double run_variance = (events * residual_variance(sums, problem->cost_ns) +
	                       USUAL_SPREAD_RUNS * problem->spread * run_ns * run_ns) /
	                      (events - 1 + USUAL_SPREAD_RUNS);
	double own_ns = own_tail(problem, sums);
	double doubtful_ns = most(sums->tail.sum - own_ns - usual_tail(problem, sums).mean, 0);
	double tail_variance = pow(doubtful_ns / 2, 2) + (own_ns > 0 ? sums->tail.squares : 0);
	double variance = runs * runs * (run_variance / events + tail_variance / pow(sums->weight, 2));
	if (stats->guessed.sampled_calls > 0) {
		variance = GUESS_INFLATION * (variance + pow(runs * run_ns, 2) / events);
	}
	variance += pow(OWN_COST_ERROR * problem->cost_ns * runs, 2) + pow(OWN_SCALE_ERROR * ns, 2);
	return (struct estimated){ns, calls, variance, runs, ns};
}

/* Kept times hold for their own calls, as their events would have. They take part in the fit since
 * the total of reduced frames is a little off that of their events, but not in its common scale. */
static struct estimated estimate_kept(const struct item_stats *stats, struct timing_cost cost) {
	const struct kept_runs *kept = &stats->kept_clean;
	double ns = most(kept->ns - (cost.everywhere ? cost.event_ns * kept->timings : 0), 0);
	double variance = pow(OWN_COST_ERROR * cost.event_ns * kept->runs, 2) +
	                  pow(OWN_SCALE_ERROR * ns, 2) + stats->prorated_variance;
	return (struct estimated){ns, kept->calls, variance, kept->runs, .unfitted_ns = 0};
}

static double corrected(const struct fit *fit, const struct item_stats *stats, double multiplier) {
	const struct estimated *own = &stats->estimated;
	return most(own->ns + multiplier * covariance(fit, own, &fit->sum), 0);
}

static double corrected_sum(const struct problem *problem, double multiplier) {
	double sum = 0;
	EACH_ITEM(stats, problem->totals) {
		if (stats->id.category == problem->category) {
			sum += corrected(problem->fit, stats, multiplier);
		}
	}
	return sum;
}

/* Since no part can go below 0, the multiplier has no closed form. */
static void reconcile(const struct problem *problem, double total_ns) {
	struct fit *fit = problem->fit;
	double variance = covariance(fit, &fit->sum, &fit->sum);
	if (!(variance > 0)) {
		return;
	}
	double high = (total_ns - fit->sum.ns) / variance;
	double low = high - (fit->sum.ns + total_ns + 1) / variance * 1e6;
	for (int i = 0; i < BISECTIONS && corrected_sum(problem, high) > total_ns * (1 + 1e-9); i++) {
		double middle = (low + high) / 2;
		*(corrected_sum(problem, middle) > total_ns ? &high : &low) = middle;
	}
	EACH_ITEM(stats, problem->totals) {
		if (stats->id.category == problem->category) {
			stats->estimated.ns = corrected(fit, stats, high);
		}
	}
}

static void scale_error(struct estimated *part, double scale) {
	part->variance *= scale * scale;
	part->runs *= scale;
	part->unfitted_ns *= scale;
}

/* If all runs were twice as slow alone, so were their errors. */
static void scale_errors(const struct problem *problem, double scale) {
	scale_error(&problem->fit->sum, scale);
	EACH_ITEM(stats, problem->totals) {
		if (stats->id.category == problem->category) {
			scale_error(&stats->estimated, scale);
		}
	}
}

static void solve(struct problem *problem, double total_ns, struct timing_cost cost) {
	struct fit *fit = problem->fit;
	fit->by_item = can_share_by_item(problem);
	find_usual(problem);
	EACH_ITEM(stats, problem->totals) {
		if (stats->id.category == problem->category) {
			stats->estimated = estimate_alone(problem, stats);
			if (fit->by_item) {
				struct estimated kept = estimate_kept(stats, cost);
				estimated_add(&stats->estimated, &kept);
			}
			estimated_add(&fit->sum, &stats->estimated);
			total_ns -= fit->by_item && stats->id.mixed != 0 ? 0 : item_stats_clean_ns(stats, cost);
		}
	}
	fit->cost_variance = pow(COMMON_COST_ERROR * problem->cost_ns, 2);
	reconcile(problem, most(total_ns, 0));
	if (fit->sum.ns > 0) {
		scale_errors(problem, most(total_ns / fit->sum.ns, SMALLEST_SCALE));
	}
}

static void take_as_measured(struct item_stats *stats) {
	stats->clean.ns += stats->idle.ns;
	stats->clean.calls += stats->idle.calls;
	stats->idle.ns = stats->idle.calls = 0;
	stats->kept_clean.ns += stats->kept_idle.ns;
	stats->kept_clean.calls += stats->kept_idle.calls;
	stats->kept_clean.runs += stats->kept_idle.runs;
	stats->kept_idle = (struct kept_runs){0};
}

void estimator_run(struct item_totals *totals, const struct busy_time *busy,
                   struct timing_cost cost, struct fit fits[CATEGORY_COUNT]) {
	/* With nothing better to go by, events count as they are, and the total is an upper bound. */
	EACH_ITEM(stats, totals) {
		if (!busy->any_flushed) {
			take_as_measured(stats);
		}
	}
	for (size_t category = 0; category < CATEGORY_COUNT; category++) {
		fits[category] = (struct fit){0};
		struct problem problem = {totals, &fits[category], category, .cost_ns = cost.event_ns};
		solve(&problem, busy->category_ns[category], cost);
	}
}
