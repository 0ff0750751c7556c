#ifndef CLI_PROCESS_QUIET_EXITS_H
#define CLI_PROCESS_QUIET_EXITS_H

/* A process that leaves by _exit cannot end its report, which then looks like that of a crash. Its
 * parent knows better, even where the process had no journal. */

#include "cli/process/proc.h"

/* Notes in the report that it ended well, if it is of one of these processes, whose status was 0.
 */
void quiet_exit_note(const char *path, const struct pid_list *succeeded);

#endif
