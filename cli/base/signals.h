#ifndef CLI_BASE_SIGNALS_H
#define CLI_BASE_SIGNALS_H

/* The signals by which a user or a terminal ends the command. A command that has started programs
 * holds them back from then until it has stored its result and tidied up. */

#include <signal.h>

/* Without SIGHUP under nohup. */
sigset_t signals_that_end(void);

/* Also holds SIGPIPE, SIGCHLD and SIGCONT. */
void signals_hold(void);

/* One that has come meanwhile takes effect now. Also for the child of a fork, before its exec. */
void signals_release(void);

#endif
