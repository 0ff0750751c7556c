#ifndef CLI_REPLAY_PRIVATE_SERVER_H
#define CLI_REPLAY_PRIVATE_SERVER_H

/* An X server without a screen, for one run. */

#include <sys/types.h>

#include "cli/replay/demo_file.h"

#define SERVER_PROGRAM "Xvfb"

/* Keeps its files in `folder`, and sets the variables that lead to it. Returns its id; or 0, having
 * said what went wrong. It never outlives the command. */
pid_t private_server_start(struct screen_size size, const char *folder, struct buffer *environment);
void private_server_end(pid_t server);

#endif
