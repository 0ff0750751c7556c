#ifndef CLI_WHY_STUDY_H
#define CLI_WHY_STUDY_H

/* Plans the trials of `glprof why`, one after the other, and keeps their results. */

#include <stdatomic.h>

#include "cli/files/output.h"
#include "cli/why/picture_set.h"
#include "report/analyze/load.h"

struct altered_frames {
	enum arm arm;
	struct trial_result result;
};

/* Set the first three members, and zero the rest. */
struct study {
	const char *folder; /* with a folder of reports for each process */
	struct range_end warm_up;
	double seconds; /* 0 for as long as is usual */

	int64_t began_ns, trials_began_ns, review_ns; /* the second is 0 in the warm-up */
	int64_t stacks_end_ns;                        /* until then stacks are wanted */
	uint64_t thread; /* the one that is studied, with its process in the upper half */
	uint64_t frames, first_frame;
	unsigned short random[3];
	struct trial_order order; /* the last */
	double frame_ms;          /* of late */
	size_t step;
	struct round round; /* the trials that are planned */
	enum round_kind kind;
	size_t played; /* of those */
	struct round_list rounds[ROUND_KINDS];
	ARRAY(struct altered_frames) log;
	unsigned facts;
	struct loaded_run *watched; /* as far as the report has them; or NULL */
	struct answer answer;       /* valid if any were */
	struct picture_set picture_set;
	bool over, done; /* with the trials; with the last pictures too */
};

void study_finish(struct study *study);

/* Takes the result of the last order, and its pictures, and gives the next. */
struct trial_order study_advance(struct study *study, const struct trial_result *result,
                                 uint8_t *pictures, size_t size);

/* NULL if there is none. The caller frees it. */
char *study_find_report(const struct study *study);

/* Reads the report again, and renews the answer. Returns false if there is none yet. */
bool study_review(struct study *study);

/* Writes the report of a study: the frames that were watched, a line for each trial, and the answer
 * with its pictures. Says what goes wrong. */
bool record_write(const struct study *study, struct output *output);

#endif
