#include "report/why/rounds.h"

#include <math.h>

#include "report/analyze/stats.h"
#include "util/clock.h"
#include "util/number.h"

#define REACH 5
#define HITCH_FACTOR 2.5
#define OWN_PACE_FACTOR 1.5
#define STEEPEST_SLOPE 1.5
#define RIDGE 1e-9

#define EACH_TRIAL(trial, round) \
	for (__typeof__(*(round)->trials) *(trial) = (round)->trials; \
	     (trial) < (round)->trials + (round)->count; (trial)++)

const struct trial *round_find(const struct round *round, enum arm arm) {
	EACH_TRIAL(trial, round) {
		if (trial->arm == arm) {
			return trial;
		}
	}
	return NULL;
}

/* Whether other threads make more frames for each swap once they have less to draw. */
static bool others_have_own_pace(const struct round_list *rounds) {
	int votes = 0;
	ARRAY_EACH (round, rounds) {
		const struct trial *whole = round_find(round, ARM_UNCHANGED);
		const struct trial *bare = round_find(round, ARM_NO_DRAWS);
		if (whole != NULL && bare != NULL) {
			votes += bare->other_ms > 0 && whole->other_ms / whole->ms >
			                                   OWN_PACE_FACTOR * bare->other_ms / bare->ms
			             ? 1
			             : -1;
		}
	}
	return votes > 0;
}

static bool take_others_pace(struct round *round) {
	bool has_all = true;
	EACH_TRIAL(trial, round) {
		trial->ms = trial->own_ms = trial->other_ms;
		trial->calls_ms = trial->slept_ms = trial->swap_ms = trial->idle_ms = 0;
		has_all &= trial->ms > 0;
	}
	return has_all;
}

double rounds_of_play(struct round_list *out, const struct round_list *rounds,
                      const struct frame_set *play) {
	ARRAY_EACH (round, rounds) {
		bool is_play = true;
		EACH_TRIAL(trial, round) {
			is_play &= frame_set_has(play, trial->frames.first);
		}
		if (is_play) {
			array_add(out, *round);
		}
	}
	if (!others_have_own_pace(out)) {
		return 1;
	}
	double shown_ms = 0;
	double drawn_ms = 0;
	size_t kept = 0;
	ARRAY_EACH (round, out) {
		const struct trial *whole = round_find(round, ARM_UNCHANGED);
		shown_ms += whole != NULL && whole->other_ms > 0 ? whole->ms : 0;
		drawn_ms += whole != NULL ? whole->other_ms : 0;
		if (take_others_pace(round)) {
			out->items[kept++] = *round;
		}
	}
	out->count = kept;
	return shown_ms / drawn_ms;
}

/* The scene's own change. */

static int holds_brief(const void *span, const void *brief) {
	uint64_t number = ((const struct brief *)brief)->number;
	const struct frame_span *frames = span;
	return (frames->first > number) - (frames->last < number);
}

/* NAN if it has none of those frames. */
static double reference_ms(struct reference reference, struct frame_span frames) {
	const struct brief *at =
	    bsearch(&frames, reference.frames, reference.count, sizeof(*at), holds_brief);
	double ms = 0;
	double count = 0;
	while (at != NULL && at > reference.frames && at[-1].number >= frames.first) {
		at--;
	}
	for (; at != NULL && at < reference.frames + reference.count && at->number <= frames.last;
	     at++) {
		ms += at->paced ? to_ms(wide(at->frame_ns)) : 0;
		count += at->paced;
	}
	return count > 0 ? ms / count : NAN;
}

/* In the reference: the mean of a round's frames, and how far each trial's lie above it. */
struct scene {
	double ms, excess_ms[MOST_TRIALS];
};

static struct scene scene_of(const struct round *round, struct reference reference) {
	struct scene scene = {0};
	for (size_t i = 0; i < round->count; i++) {
		scene.excess_ms[i] = reference_ms(reference, round->trials[i].frames);
		scene.ms += scene.excess_ms[i] / (double)round->count;
	}
	for (size_t i = 0; i < round->count; i++) {
		scene.excess_ms[i] -= scene.ms;
	}
	return isnan(scene.ms) ? (struct scene){0} : scene;
}

/* Sums of products, for a regression of a trial's time on its round's scene and its own excess. */
enum { ONE, SCENE, EXCESS, TIME, TERMS };
struct fit {
	double sums[TERMS][TERMS];
};

static double covariance(const struct fit *fit, int a, int b) {
	return fit->sums[a][b] - fit->sums[ONE][a] * fit->sums[ONE][b] / fit->sums[ONE][ONE];
}

static double slope_of(const struct fit *fit) {
	if (fit->sums[ONE][ONE] <= TERMS) {
		return 0;
	}
	double leak = covariance(fit, SCENE, EXCESS) / (covariance(fit, SCENE, SCENE) + RIDGE);
	double slope =
	    (covariance(fit, EXCESS, TIME) - leak * covariance(fit, SCENE, TIME)) /
	    (covariance(fit, EXCESS, EXCESS) - leak * covariance(fit, SCENE, EXCESS) + RIDGE);
	return clamp(slope, 0, STEEPEST_SLOPE);
}

/* A heavier scene adds less to a trial that draws less, and nothing if the runs do not repeat. So
 * each arm's slope is fitted. The order of the arms is random, so this cannot favour any. */
static void even_out_scene(struct round_list *rounds, struct reference reference) {
	struct fit fits[ARM_COUNT][2] = {0};
	SCOPED struct scene *scenes = xcalloc(rounds->count, sizeof(*scenes));
	for (size_t r = 0; r < rounds->count; r++) {
		struct scene scene = scenes[r] = scene_of(&rounds->items[r], reference);
		for (size_t i = 0; scene.ms > 0 && i < rounds->items[r].count; i++) {
			const struct trial *trial = &rounds->items[r].trials[i];
			double terms[TERMS] = {1, scene.ms, scene.excess_ms[i], trial->ms};
			for (int cell = 0; cell < TERMS * TERMS; cell++) {
				fits[trial->arm][trial->is_control].sums[cell / TERMS][cell % TERMS] +=
				    terms[cell / TERMS] * terms[cell % TERMS];
			}
		}
	}
	for (size_t r = 0; r < rounds->count; r++) {
		for (size_t i = 0; i < rounds->items[r].count; i++) {
			struct trial *trial = &rounds->items[r].trials[i];
			trial->ms -= slope_of(&fits[trial->arm][trial->is_control]) * scenes[r].excess_ms[i];
		}
	}
}

/* Hitches. */

static double slowest_of(const struct round *round) {
	double ms = 0;
	EACH_TRIAL(trial, round) {
		ms = fmax(ms, trial->ms);
	}
	return ms;
}

static bool has_hitch(const struct round_list *rounds, size_t at) {
	double near[2 * REACH + 1];
	size_t count = 0;
	for (size_t i = at > REACH ? at - REACH : 0; i < rounds->count && i <= at + REACH; i++) {
		near[count++] = slowest_of(&rounds->items[i]);
	}
	return slowest_of(&rounds->items[at]) > HITCH_FACTOR * stats_describe(near, count).median;
}

void rounds_select(struct round_list *out, const struct round_list *rounds, enum round_kind kind,
                   uint64_t change, struct reference reference) {
	SCOPED struct round_list alike = {0};
	ARRAY_EACH (round, rounds) {
		if (round->kind == kind && round->change == change) {
			array_add(&alike, *round);
		}
	}
	for (size_t i = 0; i < alike.count; i++) {
		if (!has_hitch(&alike, i)) {
			array_add(out, alike.items[i]);
		}
	}
	if (reference.count > 0) {
		even_out_scene(out, reference);
	}
}
