/* The verdict on pairs of runs, as glprof ab plays them, with seeded noise. */

#include <math.h>

#include "report/compare/diff.h"
#include "tests/support/test.h"

#define MOST_PAIRS 20
#define TRIALS 400

static unsigned short seed[3] = {1, 2, 3};

/* The machine's speed differs by 30% between pairs, and by 3% within one. */
static enum verdict play_until_clear(double slowdown) {
	struct run runs[2][MOST_PAIRS];
	enum verdict verdict = VERDICT_NOISY;
	for (size_t pairs = 1; pairs <= MOST_PAIRS && verdict == VERDICT_NOISY; pairs++) {
		double machine = 1 + 0.3 * erand48(seed);
		for (int side = 0; side < 2; side++) {
			struct run *run = &runs[side][pairs - 1];
			double ms = machine * (1 + 0.03 * erand48(seed)) * (side == 1 ? slowdown : 1);
			*run = (struct run){
			    .file = "", .frames = 1, .identity = side == 0 ? "a" : "b", .role.pair = "1"};
			for (int metric = 0; metric < FIGURE_COUNT; metric++) {
				run->metrics[metric].ms =
				    metric == METRIC_GPU || metric == METRIC_TYPICAL ? ms : NAN;
			}
		}
		struct diff diff;
		diff_init(&diff, &(struct sides){{runs[0], pairs, 0}, .new = {runs[1], pairs, 0}},
		          &(struct diff_options){.threshold = DEFAULT_THRESHOLD});
		verdict = diff.verdict;
		diff_finish(&diff);
	}
	return verdict;
}

TEST_EACH(pairs_tell_a_tenth_from_nothing_at_the_default_threshold, 2) {
	static const struct {
		double slowdown;
		const char *verdict;
	} cases[] = {{1, "no change"}, {1.1, "regression"}};
	for (int trial = 0; trial < TRIALS; trial++) {
		ck_assert_str_eq(verdict_table[play_until_clear(cases[_i].slowdown)].name,
		                 cases[_i].verdict);
	}
}
