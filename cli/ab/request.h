#ifndef CLI_AB_REQUEST_H
#define CLI_AB_REQUEST_H

/* What `glprof ab` and `glprof nightly` are asked to play. */

#include "cli/replay/plan.h"
#include "report/compare/diff.h"

struct ab_request {
	struct diff_options options;
	double max_seconds, run_seconds; /* the second is 0 for the usual length */
	bool no_turns;
	bool keeps_logs; /* a program may print a secret, and a store is published */
	struct replay_request replay;
	const char *tags;        /* may be NULL */
	const char *commands[2]; /* for a shell; without the first, the second runs alone */
};

#define AB_DEFAULTS \
	{ \
		{DEFAULT_THRESHOLD}, .max_seconds = 300, .replay = { \
			.picture_period = PICTURES_BY_DRIVER, \
			.wants_screen = true \
		} \
	}

// clang-format off
#define AB_OPTIONS(request) \
	{"max-time", "S", option_seconds, &(request).max_seconds, \
	 "Start no more runs than fit in S seconds (default 300)"}, \
	{"duration", "S", option_seconds, &(request).run_seconds, \
	 "End each run after S seconds (default: at the demo's end, or as --max-time allows)"}, \
	REPLAY_OPTIONS((request).replay), \
	{"threshold", "PCT", option_percent, &(request).options.threshold, \
	 "The smallest change that counts (default 5)"}, \
	{"no-turns", NULL, option_flag, &(request).no_turns, \
	 "Run one after the other, for a program that cannot run twice at once"}, \
	{"no-content", NULL, option_flag, &(request).options.no_content, \
	 "Leave out the program's shader sources and pictures"}
// clang-format on

#endif
