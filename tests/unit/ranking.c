/* The ranking of runs whose true times are known. */

#include <math.h>

#include "tests/unit/analyse.h"

#define PROGRAMS 8
#define RUNS 200
#define ONE_IN 100
#define TIMING_NS (20 * NS_PER_US)

enum { QUIET, DISTURBED, UNCOUNTED, SOMETIMES_HEAVY, WORLDS };

static const char *const names[PROGRAMS] = {"0", "1", "2", "3", "4", "5", "6", "7"};
static unsigned short state[3];
static double true_ns[PROGRAMS], true_calls[PROGRAMS];

static struct event draws(const char *program, int64_t ns, uint32_t calls) {
	return (struct event){{"glDrawArrays()", program},
	                      .duration_ns = ns,
	                      .calls = calls,
	                      .category = CATEGORY_RENDER,
	                      .mixed = program == NULL ? 1U << KEY_PROGRAM : 0,
	                      .split = program != NULL};
}

/* Each program costs half as much again as the one before, and runs vary threefold. */
static void random_runs(struct frame *frame, int world) {
	static struct event events[RUNS + 1];
	static struct tally_entry tally[PROGRAMS];
	for (int i = 0; i < PROGRAMS; i++) {
		tally[i] = (struct tally_entry){
		    {"glDrawArrays()", names[i]}, .duration_ns = NO_TIME, .category = CATEGORY_RENDER};
	}
	events[0] = draws(NULL, 0, 0);
	frame->event_count = 1;
	for (int run = 0; run < RUNS; run++) {
		size_t program = (size_t)(erand48(state) * PROGRAMS);
		double ns = 1e4 * pow(1.5, (double)program) * (0.5 + erand48(state));
		ns *= world == SOMETIMES_HEAVY && program == 0 && erand48(state) < 0.1 ? 500 : 1;
		true_ns[program] += ns;
		true_calls[program]++;
		if (erand48(state) * ONE_IN < 1) {
			ns += world == DISTURBED && erand48(state) < 0.04 ? 2e6 * erand48(state) : 0;
			events[frame->event_count] = draws(names[program], (int64_t)ns + TIMING_NS, 1);
			events[frame->event_count++].sample_weight = ONE_IN - 1;
		} else {
			events[0].duration_ns += (int64_t)ns;
			events[0].calls++;
			tally[program].calls++;
			tally[program].runs++;
		}
	}
	frame->events = events;
	frame->timing = TIMING_SYNC;
	frame->floor_ns = TIMING_NS / 2;
	frame->counted = world != UNCOUNTED;
	frame->tally = tally;
	frame->tally_count = frame->counted ? PROGRAMS : 0;
}

TEST_EACH(intervals_hold_the_truth_and_the_costliest_is_first, WORLDS) {
	int seeds = 20;
	int held = 0;
	int firsts = 0;
	for (int seed = 0; seed < seeds; seed++) {
		state[2] = (unsigned short)seed;
		memset(true_ns, 0, sizeof(true_ns));
		memset(true_calls, 0, sizeof(true_calls));
		analyse(600, random_runs, _i);
		const struct ranking *ranking = &summary.rankings[KEY_PROGRAM];
		double sum_ns = 0;
		for (const struct rank_item *item = ranking->items.items;
		     item < ranking->items.items + PROGRAMS; item++) {
			int program = item->name[0] - '0';
			held += item->low_ns <= true_ns[program] && true_ns[program] <= item->high_ns;
			sum_ns += item->ns;
			ck_assert(_i == UNCOUNTED || item->calls == true_calls[program]);
			ck_assert(_i != QUIET || item->high_ns - item->low_ns < summary.busy.total_ns / 8);
		}
		ck_assert_double_eq_tol((sum_ns + ranking->unexplained_ns) / summary.busy.total_ns, 1,
		                        1e-9);
		ck_assert_int_eq(ranking->counts_are_exact, _i != UNCOUNTED);
		bool right = strcmp(ranking->items.items[0].name, _i == SOMETIMES_HEAVY ? "0" : "7") == 0;
		ck_assert(right || ranking_length_needed(ranking) > 1);
		firsts += right;
	}
	ck_assert_int_ge(held, seeds * PROGRAMS * 9 / 10);
	ck_assert_int_ge(firsts, seeds - 1);
}

TEST(items_that_cannot_be_told_apart_share_a_place) {
	analyse(10, random_runs, QUIET);
	ck_assert_int_eq(ranking_place(&summary.rankings[KEY_PROGRAM], 1), 1);
	ck_assert_double_gt(ranking_length_needed(&summary.rankings[KEY_PROGRAM]), 1);
	analyse(2000, random_runs, QUIET);
	ck_assert_int_eq(ranking_place(&summary.rankings[KEY_PROGRAM], 1), 2);
	ck_assert_double_le(ranking_length_needed(&summary.rankings[KEY_PROGRAM]), 1);
}

/* A shorter run has made other calls. */
TEST_EACH(runs_of_the_same_calls_lend_each_other_their_samples, 2) {
	struct item_totals others[8];
	for (size_t i = 0; i < LENGTH(others); i++) {
		analyse(_i ? 100 : 200, random_runs, QUIET);
		others[i] = summary.totals;
		summary.totals = (struct item_totals){0};
	}
	memset(true_ns, 0, sizeof(true_ns));
	analyse(200, random_runs, QUIET);
	double alone_ns = summary.rankings[KEY_PROGRAM].items.items[0].below_ns;
	for (size_t i = 0; i < LENGTH(others); i++) {
		ck_assert_int_eq(item_totals_borrow_samples(&summary.totals, &others[i]), _i == 0);
		item_totals_finish(&others[i]);
	}
	summary_rank_items(&summary);
	const struct rank_item *first = summary.rankings[KEY_PROGRAM].items.items;
	ck_assert(first->low_ns <= true_ns[7] && true_ns[7] <= first->high_ns);
	ck_assert(_i ? first->below_ns == alone_ns : first->below_ns < 0.9 * alone_ns);
}

static void unsampled(struct frame *frame, int calls) {
	frame->events[0] = draws(NULL, 4 * NS_PER_MS, (uint32_t)calls);
	frame->event_count = 1;
}

TEST(without_samples_merged_time_is_given_to_no_one) {
	analyse(1, unsampled, 1000);
	ck_assert_int_eq(summary.rankings[KEY_PROGRAM].items.count, 1);
	ck_assert_str_eq(summary.rankings[KEY_PROGRAM].items.items[0].name, RANK_MERGED);
}
