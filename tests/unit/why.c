/* The statistics of glprof why, on made-up trials. */

#include <math.h>

#include "report/why/limit.h"
#include "tests/support/test.h"

static unsigned short seed[3] = {1, 2, 3};

static double noise(double size) {
	return size * (erand48(seed) + erand48(seed) + erand48(seed) - 1.5) * 2;
}

/* A frame whose parts take so long. With `overlaps`, the GPU's run beside the others. Every arm but
 * the first adds `own_ms` of glprof's to the calls. */
static struct trial play(enum arm arm, const double parts[LIMIT_COUNT], bool overlaps,
                         double own_ms) {
	bool is_bare = arm == ARM_NO_DRAWS;
	bool cuts = arm >= ARM_NO_PIXELS && arm <= ARM_NO_DRAWS;
	double gpu_ms = parts[LIMIT_FILL] * !cuts +
	                parts[LIMIT_GEOMETRY] * !(cuts && arm > ARM_NO_PIXELS) +
	                parts[LIMIT_COMPUTE] * (arm != ARM_NO_DISPATCHES && !is_bare) +
	                parts[LIMIT_COPIES] * (arm != ARM_NO_COPIES && !is_bare);
	double calls_ms = parts[LIMIT_DRIVER] * !is_bare + own_ms * (arm != ARM_UNCHANGED);
	double cpu_ms = calls_ms + parts[LIMIT_PROGRAM] + parts[LIMIT_PRESENT];
	double ms = (overlaps ? fmax(gpu_ms, cpu_ms) : gpu_ms + cpu_ms) + parts[LIMIT_CAPPED];
	return (struct trial){arm,
	                      .ms = ms + noise(0.2),
	                      .own_ms = cpu_ms,
	                      .calls_ms = calls_ms,
	                      .swap_ms = parts[LIMIT_PRESENT],
	                      .idle_ms = parts[LIMIT_CAPPED],
	                      .backlog_ms = gpu_ms - cpu_ms};
}

static struct diagnosis diagnosis_at_a_cost(const double parts[LIMIT_COUNT], bool overlaps,
                                            double own_ms) {
	SCOPED struct round_list rounds = {0};
	struct diagnosis diagnosis;
	for (int i = 0; i < 20; i++) {
		struct round round = {.kind = ROUND_FRAME};
		for (enum arm arm = ARM_UNCHANGED; arm <= ARM_NO_COPIES; arm++) {
			round.trials[round.count++] = play(arm, parts, overlaps, own_ms);
		}
		ck_assert(array_append(&rounds, round));
	}
	diagnose(&diagnosis, &rounds, overlaps);
	return diagnosis;
}

static struct diagnosis diagnosis_of(const double parts[LIMIT_COUNT], bool overlaps) {
	return diagnosis_at_a_cost(parts, overlaps, 0);
}

TEST_EACH(the_largest_part_is_the_limit_in_software_and_on_a_gpu, 2 * LIMIT_COUNT) {
	double parts[LIMIT_COUNT] = {0.5, 0.5, 0.5, 0.5, 1, 0.5, 1, 0};
	parts[_i / 2] = 7;
	struct diagnosis diagnosis = diagnosis_of(parts, _i % 2);
	ck_assert_int_eq(diagnosis.limit, _i / 2);
	ck_assert(diagnosis.clear);
}

TEST(a_gpu_that_is_only_a_little_slower_than_the_program_is_still_the_limit) {
	ck_assert_int_eq(diagnosis_of((double[LIMIT_COUNT]){6, [LIMIT_PROGRAM] = 4}, true).limit,
	                 LIMIT_FILL);
	ck_assert_int_eq(diagnosis_of((double[LIMIT_COUNT]){3.5, [LIMIT_PROGRAM] = 4}, true).limit,
	                 LIMIT_PROGRAM);
}

TEST(what_the_experiments_cost_is_no_part_of_the_frame) {
	struct diagnosis diagnosis = diagnosis_at_a_cost(
	    (double[LIMIT_COUNT]){0.2, [LIMIT_PRESENT] = 1.6, [LIMIT_PROGRAM] = 0.3}, false, 5);
	ck_assert_int_eq(diagnosis.limit, LIMIT_PRESENT);
	ck_assert_double_eq_tol(diagnosis.frame_ms, 2.1, 0.15);
	ck_assert_double_eq_tol(diagnosis.arms[ARM_CONTROL].ms, -5, 0.2);
	ck_assert_double_eq_tol(diagnosis.parts[LIMIT_DRIVER].ms, 0, 0.3);
}

/* A frame of 27 ms, in a program that keeps to 60 FPS by sleeping or by spinning. */
TEST_EACH(a_limiter_that_the_program_never_reaches_is_not_its_limit, 2) {
	SCOPED struct round_list rounds = {0};
	struct diagnosis diagnosis;
	for (int i = 0; i < 20; i++) {
		struct round round = {.kind = ROUND_FRAME};
		for (enum arm arm = ARM_UNCHANGED; arm <= ARM_NO_DRAWS; arm++) {
			struct trial trial =
			    play(arm, (double[LIMIT_COUNT]){24, 1, [LIMIT_PROGRAM] = 2}, false, 0);
			double wait_ms = fmax(16.7 - trial.ms, 0);
			trial.ms += wait_ms;
			*(_i == 0 ? &trial.idle_ms : &trial.own_ms) += wait_ms;
			trial.idle_ms = wait_ms > 0 ? trial.idle_ms : -20; /* two cores rasterise */
			round.trials[round.count++] = trial;
		}
		if (_i == 1) {
			round.trials[round.count++] = (struct trial){ARM_DELAYED, .ms = 16.7, .delay_ms = 2};
		}
		ck_assert(array_append(&rounds, round));
	}
	diagnose(&diagnosis, &rounds, false);
	ck_assert_int_eq(diagnosis.limit, LIMIT_FILL);
	ck_assert_double_eq_tol(diagnosis.parts[LIMIT_FILL].ms, _i == 0 ? 24 : 27 - 16.7, 0.3);
	ck_assert_double_eq_tol(diagnosis.cap_ms, 16.7, 0.01);
}

/* With fewer vertices the driver has less to copy, which is no sign of a busy GPU. */
TEST(a_gpu_that_keeps_up_is_not_the_limit_whatever_vertices_save) {
	SCOPED struct round_list rounds = {0};
	struct diagnosis diagnosis;
	for (int i = 0; i < 20; i++) {
		static const double ms[] = {1.8, 1.8, 1.8, 1.4, 1.2};
		struct round round = {.kind = ROUND_FRAME};
		for (; round.count < LENGTH(ms); round.count++) {
			round.trials[round.count] =
			    (struct trial){ARM_UNCHANGED + round.count, .ms = ms[round.count] + noise(0.1),
			                   .own_ms = ms[round.count], .backlog_ms = -1};
		}
		ck_assert(array_append(&rounds, round));
	}
	diagnose(&diagnosis, &rounds, true);
	ck_assert_int_eq(diagnosis.limit, LIMIT_PROGRAM);
}

TEST(the_controls_interval_holds_zero_19_times_in_20) {
	int held = 0;
	for (int i = 0; i < 400; i++) {
		struct saving control = diagnosis_of((double[LIMIT_COUNT]){5}, false).arms[ARM_CONTROL];
		held += fabs(control.ms) <= control.margin;
	}
	ck_assert(held > 365 && held < 395);
}

/* On a machine whose speed wanders, with a hitch now and then. Item i costs `first_ms` / (i + 1).
 */
static void fit_items(struct saving savings[MOST_SELECTORS], double first_ms) {
	SCOPED struct round_list rounds = {0};
	SCOPED struct round_list calm = {0};
	uint64_t ids[MOST_SELECTORS];
	for (int r = 0; r < 60; r++) {
		struct round round = {ROUND_ITEMS, .count = 4, .factor_count = MOST_SELECTORS};
		for (size_t t = 0; t < round.count; t++) {
			round.trials[t].ms = 10 + 3 * sin(r / 9.0) + noise(0.5) + 200 * (erand48(seed) < 0.01);
		}
		for (size_t i = 0; i < MOST_SELECTORS; i++) {
			static const unsigned halves[] = {3, 5, 6, 9, 10, 12};
			unsigned half = halves[nrand48(seed) % 6];
			round.factors[i].id = ids[i] = i + 1;
			for (size_t t = 0; t < round.count; t++) {
				round.trials[t].left_out |= (half >> t & 1) << i;
				round.trials[t].ms -= (half >> t & 1) * first_ms / (double)(i + 1);
			}
		}
		ck_assert(array_append(&rounds, round));
	}
	rounds_select(&calm, &rounds, ROUND_ITEMS, 0, (struct reference){0});
	savings_fit(savings, ids, MOST_SELECTORS, &calm);
}

TEST(savings_are_unbiased_and_their_intervals_hold) {
	int held = 0;
	double first_ms = 0;
	for (int study = 0; study < 50; study++) {
		struct saving savings[MOST_SELECTORS];
		fit_items(savings, 2);
		for (size_t i = 0; i < MOST_SELECTORS; i++) {
			held += fabs(savings[i].ms - 2.0 / (double)(i + 1)) <= savings[i].margin;
			ck_assert_double_lt(savings[i].margin, 0.3);
		}
		ck_assert(saving_is_real(savings[0], MOST_SELECTORS, 10));
		first_ms += savings[0].ms / 50;
	}
	ck_assert_double_eq_tol(held / 50.0 / MOST_SELECTORS, 0.95, 0.025);
	ck_assert_double_eq_tol(first_ms, 2, 0.04);
}

TEST(among_many_items_none_is_named_by_chance) {
	int named = 0;
	for (int study = 0; study < 200; study++) {
		struct saving savings[MOST_SELECTORS];
		fit_items(savings, 0);
		for (size_t i = 0; i < MOST_SELECTORS; i++) {
			named += saving_is_real(savings[i], MOST_SELECTORS, 1);
		}
	}
	ck_assert_int_le(named, 2);
}

/* Frames take 2 to 18 ms, and a change saves a fifth of each. The runs repeat, or they do not. */
TEST_EACH(a_reference_takes_the_scenes_own_change_away_and_does_no_harm, 2) {
	struct brief frames[400];
	struct saving savings[2];
	SCOPED struct round_list rounds = {0};
	for (uint64_t i = 0; i < LENGTH(frames); i++) {
		double ms = 2 + 16 * erand48(seed);
		frames[i] = (struct brief){i, narrow_of((int64_t)(ms * 1e6)), .paced = true};
		if (i % 2 == 0) {
			ck_assert(array_append(&rounds, ((struct round){ROUND_CHANGE, .count = 2})));
		}
		bool is_control = i % 2 == i / 2 % 2;
		rounds.items[i / 2].trials[i % 2] =
		    (struct trial){ARM_HALF_SIZE, is_control, .frames = {i, i},
		                   .ms = (_i == 0 ? ms : 10) * (is_control ? 1 : 0.8) + noise(0.1)};
	}
	for (size_t uses = 0; uses < 2; uses++) {
		SCOPED struct round_list even = {0};
		double values[LENGTH(frames)];
		rounds_select(&even, &rounds, ROUND_CHANGE, 0,
		              (struct reference){frames, uses * LENGTH(frames)});
		for (size_t r = 0; r < even.count; r++) {
			const struct trial *trials = even.items[r].trials;
			values[r] = (trials[0].is_control ? 1 : -1) * (trials[0].ms - trials[1].ms);
		}
		savings[uses] = saving_of(values, even.count);
	}
	ck_assert_double_eq_tol(savings[1].ms, 2, 0.15);
	ck_assert_double_lt(savings[1].margin, savings[0].margin * (_i == 0 ? 0.2 : 1.1));
}

TEST(a_share_is_precise_however_much_the_scene_varies_and_its_interval_holds) {
	enum { ROUNDS = 30, RUNS = 200 };
	int held = 0;
	for (int run = 0; run < RUNS; run++) {
		double wholes[ROUNDS], saved[ROUNDS];
		for (int i = 0; i < ROUNDS; i++) {
			wholes[i] = 5 + 50 * erand48(seed);
			saved[i] = 0.4 * wholes[i] + noise(1);
		}
		struct saving share = saving_as_share(saved, wholes, ROUNDS);
		ck_assert_double_lt(share.margin, 0.025);
		held += fabs(share.ms - 0.4) <= share.margin;
	}
	ck_assert_int_ge(held, RUNS * 9 / 10);
}
