/* The statistics of glprof why, on made-up trials. */

#include <math.h>

#include "report/why/limit.h"
#include "tests/support/test.h"

static unsigned short seed[3] = {1, 2, 3};

static double noise(double size) {
	return size * (erand48(seed) + erand48(seed) + erand48(seed) - 1.5) * 2;
}

/* A frame whose parts take so long. With `overlaps`, the first three run beside the others. */
static struct trial play(enum arm arm, const double parts[LIMIT_COUNT], bool overlaps) {
	bool cuts = arm >= ARM_NO_PIXELS && arm <= ARM_NO_DRAWS;
	double gpu_ms = parts[LIMIT_FILL] * !cuts +
	                parts[LIMIT_GEOMETRY] * !(cuts && arm > ARM_NO_PIXELS) +
	                parts[LIMIT_COMPUTE] * (arm != ARM_NO_DISPATCHES);
	double cpu_ms = parts[LIMIT_DRIVER] * (arm != ARM_NO_DRAWS) + parts[LIMIT_PROGRAM];
	double ms = (overlaps ? fmax(gpu_ms, cpu_ms) : gpu_ms + cpu_ms) + parts[LIMIT_CAPPED];
	return (struct trial){arm, .ms = ms + noise(0.2),
	                      .idle_ms = ms - cpu_ms - (overlaps ? 0 : gpu_ms), .own_ms = cpu_ms};
}

static struct diagnosis diagnosis_of(const double parts[LIMIT_COUNT], bool overlaps) {
	struct round_list rounds = {0};
	struct diagnosis diagnosis;
	for (int i = 0; i < 20; i++) {
		struct round round = {.count = MOST_TRIALS};
		for (int arm = 0; arm < MOST_TRIALS; arm++) {
			round.trials[arm] = play(ARM_UNCHANGED + arm, parts, overlaps);
		}
		ck_assert(array_append(&rounds, round));
	}
	diagnose(&diagnosis, &rounds, 0, overlaps);
	array_finish(&rounds);
	return diagnosis;
}

TEST_EACH(the_largest_part_is_the_limit_in_software_and_on_a_gpu, 2 * LIMIT_COUNT) {
	double parts[LIMIT_COUNT] = {0.5, 0.5, 0.5, 1, 1, 0};
	parts[_i / 2] = 6;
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

TEST(the_controls_interval_holds_zero_19_times_in_20) {
	int held = 0;
	for (int i = 0; i < 400; i++) {
		struct saving control = diagnosis_of((double[LIMIT_COUNT]){5}, false).arms[ARM_CONTROL];
		held += fabs(control.ms) <= control.margin;
	}
	ck_assert(held > 365 && held < 395);
}

/* Sixty items on a machine whose speed wanders, with a hitch now and then. */
TEST(savings_are_unbiased_and_their_intervals_hold) {
	struct factor factors[60];
	for (size_t i = 0; i < LENGTH(factors); i++) {
		factors[i] = (struct factor){i + 1, 2.0 / (double)(i + 1)};
	}
	int held = 0;
	double first_ms = 0;
	for (int study = 0; study < 50; study++) {
		struct round_list rounds = {0};
		struct round_list calm = {0};
		for (int r = 0; r < 60; r++) {
			struct round round = {.count = 4};
			for (struct trial *trial = round.trials; trial < round.trials + round.count; trial++) {
				*trial = (struct trial){ARM_ITEMS, (uint64_t)nrand48(seed),
				                        .ms = 5 + 3 * sin(r / 9.0) + noise(0.5) +
				                              200 * (erand48(seed) < 0.01)};
				for (size_t i = 0; i < LENGTH(factors); i++) {
					trial->ms +=
					    factors[i].likely_ms * !trial_leaves_out(trial->seed, factors[i].key);
				}
			}
			ck_assert(array_append(&rounds, round));
		}
		struct saving savings[MOST_FACTORS];
		rounds_without_hitches(&calm, &rounds);
		savings_fit(savings, MOST_FACTORS, factors, LENGTH(factors), &calm);
		for (size_t i = 0; i < MOST_FACTORS; i++) {
			held += fabs(savings[i].ms - factors[i].likely_ms) <= savings[i].margin;
			ck_assert_double_lt(savings[i].margin, 0.4);
		}
		first_ms += savings[0].ms / 50;
		array_finish(&rounds);
		array_finish(&calm);
	}
	ck_assert_double_eq_tol(held / 50.0 / MOST_FACTORS, 0.95, 0.025);
	ck_assert_double_eq_tol(first_ms, 2, 0.04);
}
