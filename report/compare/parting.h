#ifndef REPORT_COMPARE_PARTING_H
#define REPORT_COMPARE_PARTING_H

/* Whether runs with a fixed step drew the same frames; and if not, where they part, and why. */

#include "report/compare/run.h"

enum parting_sign { SIGN_CALLS, SIGN_VERTICES, SIGN_PIXELS, SIGN_COUNT };
extern const char *const parting_sign_names[SIGN_COUNT];

enum parting_cause {
	PARTING_SETUP, /* the runs had other steps, seeds or demos */
	PARTING_NETWORK,
	PARTING_THREADS,
	PARTING_TIMER,
	PARTING_WAIT, /* the program waited for longer in one run */
	PARTING_SOUND,
	PARTING_CLOCK, /* nothing else was seen */
	PARTING_CAUSES
};
extern const char *const parting_cause_names[PARTING_CAUSES];

/* It points into the runs. Steps are those of the first of the longest runs. */
struct parting {
	size_t runs;               /* that were compared; below 2, nothing else holds */
	uint64_t frames, pictures; /* that all of them have */
	uint64_t differing_frames;
	const struct step_row
	    *in_play; /* the first that differs among the frames that count, or NULL */

	const struct step_row *step;      /* the first that differs, or NULL */
	const struct step_row *last_same; /* the last before it whose pixels were alike, or NULL */
	const struct run *first, *other;  /* that differs there */
	enum parting_sign sign;
	enum parting_cause cause;
	double picture_share; /* that differs, in the first small picture from there on; or NAN */
};

/* Compares the runs that are like `usual` and have steps. */
struct parting parting_of(const struct run_list *runs, const struct run *usual);

#endif
