#ifndef CLI_REPLAY_HOME_H
#define CLI_REPLAY_HOME_H

/* `--home`: a copy of a folder as the home of one run. */

#include "util/buffer.h"

/* Makes the copy in `folder`, and sets the variables that lead there. Says what goes wrong. */
bool home_copy(const char *original, const char *folder, struct buffer *environment);

#endif
