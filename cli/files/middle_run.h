#ifndef CLI_FILES_MIDDLE_RUN_H
#define CLI_FILES_MIDDLE_RUN_H

/* The run that speaks for repeated ones, in a summary, a page and a night. */

#include "report/compare/spread.h"

/* It has the frames that it had among the others, and its rankings use the samples of all the
 * pooled runs. Otherwise it is like load_report(). */
bool middle_run_load(struct loaded_run *run, const struct spread *spread,
                     struct load_request request);

/* NULL if a report cannot be read any more. */
json_t *middle_run_finding(const struct run_list *runs);

#endif
