#ifndef CLI_PROCESS_OUTCOME_H
#define CLI_PROCESS_OUTCOME_H

/* What `glprof run` says once a program has ended. */

#include "cli/process/supervisor.h"

/* Prints the summary of each report, if `summarises`; and what was lost, or why nothing was
 * recorded, if `warns`. */
void outcome_print(const struct buffer *notes, const char *command, struct outcome result,
                   bool summarises, bool warns);

/* Says which reports could not be written, and returns whether there are any. */
bool outcome_say_failures(const struct buffer *notes);

#endif
