#ifndef REPORT_WHY_LIMIT_H
#define REPORT_WHY_LIMIT_H

/* What sets a program's pace, by the rounds that alter whole frames. docs/why.md has the rules. */

#include <math.h>

#include "report/why/savings.h"

enum limit {
	LIMIT_FILL,
	LIMIT_GEOMETRY,
	LIMIT_COMPUTE,
	LIMIT_DRIVER,
	LIMIT_PROGRAM,
	LIMIT_CAPPED,
	LIMIT_COUNT
};
extern const char *const limit_names[LIMIT_COUNT];

struct diagnosis {
	enum limit limit; /* LIMIT_COUNT with too few rounds */
	enum limit runner_up;
	bool clear;    /* the two can be told apart */
	bool withheld; /* the limit, as too much of the work could not be altered */
	double frame_ms;
	struct saving parts[LIMIT_COUNT];
	struct saving arms[ARM_COUNT]; /* against the unchanged frames */
	bool tried[ARM_COUNT];
};

/* Beyond its own noise and the control's. */
static inline bool diagnosis_shows(const struct diagnosis *diagnosis, enum arm arm) {
	struct saving control = diagnosis->arms[ARM_CONTROL];
	double ms = fabs(diagnosis->arms[arm].ms);
	return ms > diagnosis->arms[arm].margin && ms > fmax(fabs(control.ms), control.margin);
}

/* `compute_ms` serves where dispatches were left alone. With `overlaps`, a GPU works while the
 * program does. */
void diagnose(struct diagnosis *diagnosis, const struct round_list *rounds, double compute_ms,
              bool overlaps);

#endif
