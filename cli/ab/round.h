#ifndef CLI_AB_ROUND_H
#define CLI_AB_ROUND_H

/* Plays each side once, and stores the reports. Two sides go in lockstep: each draws the same
 * number of frames and finishes them, while the other stands still. */

#include "cli/ab/request.h"

struct round {
	const struct ab_request *request;
	const struct replay_plan *plan;
	const char *folder; /* absolute; the reports go to base/NNN and new/NNN in it */
	unsigned number;
	int first; /* the side that starts */
	bool takes_turns;
	bool explains; /* it also counts fragments, samples stacks, and in lockstep times each call */
	bool is_extra; /* there is a verdict without it, so it is not kept if it fails */
	double side_seconds, both_seconds; /* limits; the second counts from the first frames */
};

/* All zero is empty. */
struct round_result {
	int interrupted; /* the signal, or 0 */
	bool has_failed; /* and that has been said */
	/* If a command is to blame. */
	struct buffer failure;
	int failed_side, failed_status;
	double seconds[2];
	bool was_cut; /* by a limit */
};

/* Returns whether every side has a report of a run that ended well. Call signals_hold() first. */
bool round_play(const struct round *round, struct round_result *result);

/* Adds the folder of that side's runs, or if `number` is not 0 of one round. */
void round_add_folder(struct buffer *out, const char *folder, int side, unsigned number);

/* Removes what a round that was killed has left in that folder. */
void round_tidy(const char *folder);

#endif
