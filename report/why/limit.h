#ifndef REPORT_WHY_LIMIT_H
#define REPORT_WHY_LIMIT_H

/* What sets a program's pace, by the rounds that alter whole frames. docs/experiments.md has the
 * rules. */

#include <math.h>

#include "report/why/savings.h"

enum limit {
	LIMIT_FILL,
	LIMIT_GEOMETRY,
	LIMIT_COMPUTE,
	LIMIT_COPIES,
	LIMIT_DRIVER,
	LIMIT_PRESENT,
	LIMIT_PROGRAM,
	LIMIT_CAPPED,
	LIMIT_COUNT
};
extern const char *const limit_names[LIMIT_COUNT];

struct diagnosis {
	enum limit limit; /* LIMIT_COUNT with too few rounds */
	enum limit runner_up;
	bool clear;         /* the two can be told apart */
	bool withheld;      /* the limit, as too much of the work could not be altered */
	bool waits_for_gpu; /* whose queue grows while the program goes on */
	bool hides_work;    /* `capped` is what a limiter that spins, or vsync, keeps the trials from
	                       saving */
	size_t rounds;
	double cap_ms; /* of a limiter for which the program is too slow; else 0 */
	double frame_ms, page_faults;
	double bare_ms; /* of a frame with no draws, without the time in which the program sleeps */
	struct saving parts[LIMIT_COUNT];
	/* Each against the control, and that one against the unchanged frames. */
	struct saving arms[ARM_COUNT];
	bool tried[ARM_COUNT];
};

static inline bool diagnosis_shows(const struct diagnosis *diagnosis, enum arm arm) {
	return fabs(diagnosis->arms[arm].ms) > diagnosis->arms[arm].margin;
}

/* With `overlaps`, a GPU works while the program does. */
void diagnose(struct diagnosis *diagnosis, const struct round_list *rounds, bool overlaps);

#endif
