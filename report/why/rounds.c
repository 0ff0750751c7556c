#include "report/why/rounds.h"

#include <math.h>

#include "report/analyze/stats.h"

#define REACH 5
#define HITCH_FACTOR 2.5

static double slowest_of(const struct round *round) {
	double ms = 0;
	for (size_t i = 0; i < round->count; i++) {
		ms = fmax(ms, round->trials[i].ms);
	}
	return ms;
}

void rounds_without_hitches(struct round_list *out, const struct round_list *rounds) {
	for (size_t i = 0; i < rounds->count; i++) {
		double near[2 * REACH + 1];
		size_t count = 0;
		for (size_t j = i > REACH ? i - REACH : 0; j < rounds->count && j <= i + REACH; j++) {
			near[count++] = slowest_of(&rounds->items[j]);
		}
		if (slowest_of(&rounds->items[i]) <= HITCH_FACTOR * stats_describe(near, count).median) {
			array_add(out, rounds->items[i]);
		}
	}
}

const struct trial *round_find(const struct round *round, enum arm arm) {
	for (size_t i = 0; i < round->count; i++) {
		if (round->trials[i].arm == arm) {
			return &round->trials[i];
		}
	}
	return NULL;
}
