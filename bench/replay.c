/* Replays recorded pairs of an unchanged program through the stopping rule of `glprof ab`, in
 * random draws, and prints how often each verdict came.
 *
 *   replay TRIALS MOST_PAIRS < PAIRS
 *
 * Each line has four times: the GPU's of base and new, and the typical frame's of base and new. */

#include <math.h>
#include <stdio.h>

#include "report/compare/diff.h"

#define MOST_PAIRS 64

struct pair {
	double gpu_ms[2], frame_ms[2];
};

static struct run run_of(const struct pair *pair, int side) {
	struct run run = {.file = "", .frames = 1};
	for (int metric = 0; metric < FIGURE_COUNT; metric++) {
		run.metrics[metric].ms = metric == METRIC_GPU       ? pair->gpu_ms[side]
		                         : metric == METRIC_TYPICAL ? pair->frame_ms[side]
		                                                    : NAN;
	}
	return run;
}

static enum verdict replay(const struct pair *pairs, size_t count, size_t most_pairs,
                           unsigned short *random) {
	static struct run runs[2][MOST_PAIRS];
	enum verdict verdict = VERDICT_NOISY;
	for (size_t played = 1; played <= most_pairs && verdict == VERDICT_NOISY; played++) {
		const struct pair *pair = &pairs[(size_t)nrand48(random) % count];
		runs[0][played - 1] = run_of(pair, 0);
		runs[1][played - 1] = run_of(pair, 1);
		struct diff diff;
		diff_init(&diff, &(struct run_list){runs[0], played, 0},
		          &(struct run_list){runs[1], played, 0},
		          &(struct diff_options){DEFAULT_THRESHOLD, .paired = true});
		verdict = diff.verdict;
		diff_finish(&diff);
	}
	return verdict;
}

int main(int argc, char **argv) {
	ARRAY(struct pair) pairs = {0};
	char line[256];
	for (bool ok = true; ok && fgets(line, sizeof(line), stdin) != NULL;) {
		struct pair pair;
		char *at = line;
		for (int i = 0; i < 4; i++) {
			(i < 2 ? pair.gpu_ms : pair.frame_ms)[i % 2] = strtod(at, &at);
		}
		ok = array_append(&pairs, pair);
	}
	if (argc != 3 || pairs.count == 0) {
		fputs("usage: replay TRIALS MOST_PAIRS < PAIRS\n", stderr);
		array_finish(&pairs);
		return 2;
	}
	unsigned counts[VERDICT_BROKEN + 1] = {0};
	unsigned short random[3] = {1, 2, 3};
	size_t most_pairs = (size_t)min64(strtol(argv[2], NULL, 10), MOST_PAIRS);
	for (long trials = strtol(argv[1], NULL, 10); trials > 0; trials--) {
		counts[replay(pairs.items, pairs.count, most_pairs, random)]++;
	}
	for (size_t i = 0; i < LENGTH(counts); i++) {
		printf("%s\"%s\": %u", i == 0 ? "{" : ", ", verdict_table[i].name, counts[i]);
	}
	puts("}");
	array_finish(&pairs);
	return 0;
}
