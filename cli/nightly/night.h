#ifndef CLI_NIGHTLY_NIGHT_H
#define CLI_NIGHTLY_NIGHT_H

/* One night of one title: records it, judges it, and keeps or moves the baseline. */

#include "cli/ab/request.h"
#include "cli/nightly/store.h"

struct night_request {
	struct ab_request ab;      /* its first command is not set */
	const char *title, *suite; /* the second may be NULL */
	const char *against;       /* the old build's command, in which {} is the new one's; or NULL */
	bool accepts, requires_baseline;
	bool adds_runs; /* to the last night, and makes no new one */
	double most_megabytes;
};

/* Prints the result and returns the exit status, which is above 128 after a signal. Call
 * signals_hold() first. */
int night_run(const struct store *store, const struct night_request *request);

#endif
