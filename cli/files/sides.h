#ifndef CLI_FILES_SIDES_H
#define CLI_FILES_SIDES_H

/* Loads repeated runs, and the two sides of a comparison. These functions say what goes wrong. */

#include "cli/files/folder.h"
#include "report/compare/run.h"
#include "report/compare/spread.h"

/* All zero is empty. */
struct sides {
	struct run_list base, new;
};

/* Adds these reports, with items. False if any is unusable. */
bool sides_add(struct sides *sides, const struct path_list paths[2], struct frame_request frames,
               enum sharing sharing);

/* The same of two reports or folders. */
bool sides_load(struct sides *sides, char *const paths[2], struct frame_request frames,
                enum sharing sharing);
void sides_finish(struct sides *sides);

/* Adds each readable report in a folder. False if there is none, or they are of several titles. */
bool runs_load_folder(struct run_list *runs, const char *folder,
                      const struct load_request *request);

/* Adds the runs of these reports in that folder, without items. Reads only the reports that have
 * changed since the last time. Skips, and names, those that are unusable or have no date. */
void run_cache_load(struct run_list *runs, const char *folder, const struct path_list *paths);

#endif
