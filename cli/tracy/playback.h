#ifndef CLI_TRACY_PLAYBACK_H
#define CLI_TRACY_PLAYBACK_H

/* Plays a report to a Tracy viewer, at the pace at which it was recorded. */

#include "cli/process/launch.h"

struct playback_options {
	const char *client, *port; /* may be NULL */
	bool everywhere;           /* listen on all interfaces */
	bool follow;
};

enum { OPTION_TRACY_CLIENT = 512, OPTION_TRACY_PORT, OPTION_TRACY_EVERYWHERE };

#define PLAYBACK_OPTIONS \
	{"tracy-client", required_argument, NULL, OPTION_TRACY_CLIENT}, \
	    {"tracy-port", required_argument, NULL, OPTION_TRACY_PORT}, { \
		"tracy-listen-all", no_argument, NULL, OPTION_TRACY_EVERYWHERE \
	}

#define PLAYBACK_HELP \
	"  --tracy-client FILE  Tracy's client library (default: libTracyClient.so)\n" \
	"  --tracy-port N       The port to listen on (default 8086)\n" \
	"  --tracy-listen-all   Accept a viewer from other machines, not only from this one\n"

/* Returns false if the option is not one of those, or is bad. */
bool playback_option(struct playback_options *options, int option);

/* Waits for a viewer first. Returns the exit code. */
int playback_file(const struct playback_options *options, const char *path);

/* Plays the first report of a launch, in a process of its own that is not our descendant, so that
 * neither the client nor a time limit can reach from one to the other. Returns a descriptor for
 * playback_live_end(), or -1. */
int playback_live_start(const struct playback_options *options, struct launch *launch);

/* Says that the program has ended, and waits until the rest has been played. */
void playback_live_end(int channel);

#endif
