#ifndef CLI_REPLAY_RECORDING_H
#define CLI_REPLAY_RECORDING_H

/* What `glprof record` does beside a run. */

#include "cli/files/output.h"
#include "cli/replay/replay.h"

/* Tells the user what to do, and of each mark as it is set. */
void recording_watch(struct replay *replay, struct supervisor *supervisor);

/* Writes the demo, unless the program never swapped. Says what goes wrong. */
bool recording_store(const struct replay *replay, const char *program, struct output *output);

#endif
