#ifndef CLI_TRACY_PLAYBACK_H
#define CLI_TRACY_PLAYBACK_H

/* Plays a report to a Tracy viewer, at the pace at which it was recorded. */

#include "cli/base/command.h"
#include "cli/process/inbox.h"

struct playback_options {
	const char *client, *port; /* may be NULL */
	bool everywhere;           /* listen on all interfaces */
	bool follow;
};

const char *option_port(const struct option_row *row, char *text);

// clang-format off
#define PLAYBACK_OPTIONS(playback) \
	{"tracy-client", "FILE", option_text, &(playback).client, \
	 "Tracy's client library (default: libTracyClient.so)"}, \
	{"tracy-port", "N", option_port, &(playback).port, "The port to listen on (default 8086)"}, \
	{"tracy-listen-all", NULL, option_flag, &(playback).everywhere, \
	 "Accept a viewer from other machines, not only from this one"}
// clang-format on

/* Waits for a viewer first. Returns the exit code. */
int playback_file(const struct playback_options *options, const char *path);

/* Plays the first report of a program, in a process of its own. Call it before the first
 * supervisor_start(), so that no supervisor takes that process for the program's. Returns a
 * descriptor for playback_live_end(), or -1. */
int playback_live_start(const struct playback_options *options, struct inbox *inbox);

/* Says that the program has ended, and waits until the rest has been played. */
void playback_live_end(int channel);

#endif
