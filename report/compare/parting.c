#include "report/compare/parting.h"

#include <math.h>

#include "report/compare/pool.h"
#include "util/text.h"

/* What happened so many frames before the last good picture may show only later. */
#define LOOK_BACK_STEPS 60
#define PIXEL_LENGTH 4 /* in base64 */

const char *const parting_sign_names[] = {"calls", "vertices", "pixels"};
const char *const parting_cause_names[] = {"setup", "network", "threads", "timer",
                                           "wait",  "sound",   "clock"};

static const struct step_row *twin_of(const struct step_row *step, const struct run *run) {
	return run_step(run, step->facts.number);
}

/* SIGN_COUNT if they are alike. */
static enum parting_sign sign_between(const struct step_row *a, const struct step_row *b) {
	return a->calls != b->calls         ? SIGN_CALLS
	       : a->vertices != b->vertices ? SIGN_VERTICES
	       : a->facts.pixels != 0 && b->facts.pixels != 0 && a->facts.pixels != b->facts.pixels
	           ? SIGN_PIXELS
	           : SIGN_COUNT;
}

/* A recording does not know the digest of the demo that it makes. */
static bool have_other_setups(const struct run *a, const struct run *b) {
	return !a->is_recording && !b->is_recording && !text_is_same(a->fixed_step, b->fixed_step);
}

static enum parting_cause cause_of(const struct parting *parting) {
	int64_t from =
	    (parting->last_same != NULL ? parting->last_same->facts.number : 0) - LOOK_BACK_STEPS;
	unsigned influences = 0;
	for (const struct step_row *step = parting->first->steps.items; step <= parting->step; step++) {
		const struct step_row *twin =
		    step->facts.number >= from ? twin_of(step, parting->other) : NULL;
		influences |= twin != NULL ? step->facts.influences | twin->facts.influences : 0;
	}
	const bool applies[PARTING_CAUSES] = {
	    [PARTING_SETUP] = have_other_setups(parting->first, parting->other),
	    [PARTING_NETWORK] = influences & INFLUENCE_NETWORK,
	    [PARTING_THREADS] = influences & INFLUENCE_THREADS,
	    [PARTING_TIMER] = influences & INFLUENCE_TIMER,
	    [PARTING_WAIT] =
	        parting->step->facts.clock_ns != twin_of(parting->step, parting->other)->facts.clock_ns,
	    [PARTING_SOUND] = influences & INFLUENCE_SOUND,
	    [PARTING_CLOCK] = true};
	enum parting_cause cause = 0;
	while (!applies[cause]) {
		cause++;
	}
	return cause;
}

static double picture_share(const struct parting *parting) {
	const struct step_list *steps = &parting->first->steps;
	for (const struct step_row *step = parting->step; step < steps->items + steps->count; step++) {
		const struct step_row *twin = twin_of(step, parting->other);
		const char *a = or_empty(step->facts.picture);
		const char *b = or_empty(twin != NULL ? twin->facts.picture : NULL);
		size_t pixels = strlen(a) == strlen(b) ? strlen(a) / PIXEL_LENGTH : 0;
		size_t differing = 0;
		for (size_t i = 0; i < pixels; i++) {
			differing += memcmp(a + i * PIXEL_LENGTH, b + i * PIXEL_LENGTH, PIXEL_LENGTH) != 0;
		}
		if (pixels > 0) {
			return (double)differing / (double)pixels;
		}
	}
	return NAN;
}

NAMED_ARRAY(run_pointers, const struct run *);

static void compare_step(struct parting *parting, const struct step_row *step,
                         const struct run_pointers *others) {
	bool is_shared = true;
	bool has_pixels = step->facts.pixels != 0;
	bool differs = false;
	ARRAY_EACH (other, others) {
		const struct step_row *twin = twin_of(step, *other);
		enum parting_sign sign = twin != NULL ? sign_between(step, twin) : SIGN_COUNT;
		is_shared &= twin != NULL;
		has_pixels &= twin != NULL && twin->facts.pixels != 0;
		differs |= sign != SIGN_COUNT;
		if (sign != SIGN_COUNT && parting->step == NULL) {
			parting->step = step;
			parting->other = *other;
			parting->sign = sign;
		}
	}
	if (differs && parting->in_play == NULL && step->frame >= parting->first->selection.first) {
		parting->in_play = step;
	}
	parting->frames += is_shared;
	parting->pictures += has_pixels;
	parting->differing_frames += differs && is_shared;
	parting->last_same = has_pixels && parting->step == NULL ? step : parting->last_same;
}

struct parting parting_of(const struct run_list *runs, const struct run *usual) {
	SCOPED struct run_pointers others = {0};
	struct parting parting = {.picture_share = NAN};
	ARRAY_EACH (run, runs) {
		if (run->steps.count > 0 &&
		    !runs_differ(run, usual, 1U << TRAIT_PROGRAM | 1U << TRAIT_GPU, NULL)) {
			array_add(&others, run);
			parting.first = parting.first == NULL || run->steps.count > parting.first->steps.count
			                    ? run
			                    : parting.first;
		}
	}
	parting.runs = others.count;
	for (size_t i = 0; parting.runs > 1 && i < parting.first->steps.count; i++) {
		compare_step(&parting, &parting.first->steps.items[i], &others);
	}
	parting.runs = parting.frames > 0 ? parting.runs : 0;
	if (parting.step != NULL) {
		parting.cause = cause_of(&parting);
		parting.picture_share = picture_share(&parting);
	}
	return parting;
}
