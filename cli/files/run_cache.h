#ifndef CLI_FILES_RUN_CACHE_H
#define CLI_FILES_RUN_CACHE_H

#include "cli/files/folder.h"
#include "report/compare/run.h"

/* Adds the runs of these reports in that folder, without items. Reads only the reports that have
 * changed since the last time. Skips, and names, those that are unusable or have no date. */
void run_cache_load(struct run_list *runs, const char *folder, const struct path_list *paths);

#endif
