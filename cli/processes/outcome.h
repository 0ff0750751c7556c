#ifndef CLI_PROCESSES_OUTCOME_H
#define CLI_PROCESSES_OUTCOME_H

/* What `glprof run` says once a program has ended. */

#include "cli/processes/child.h"

/* Prints the summary of each report, if `summarises`; and what was lost, or why nothing was
 * recorded, if `warns`. */
void outcome_print(struct launch *launch, const char *command, struct child_result result,
                   bool summarises, bool warns);

#endif
