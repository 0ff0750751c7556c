#ifndef CLI_FILES_SIDES_H
#define CLI_FILES_SIDES_H

/* Loads repeated runs, and the two sides of a comparison. These functions say what goes wrong. In a
 * folder they skip, and name, what is no report, a copy of another, or still being written. */

#include "cli/files/folder.h"
#include "report/compare/diff.h"
#include "report/compare/spread.h"

#define SIDE_NAMES \
	{ "base", "new" }

/* Adds the runs of two reports or folders, with items. False if a side has none. */
bool sides_load(struct sides *sides, const char *const paths[2], struct frame_request frames,
                enum sharing sharing);

/* The same of lists of reports. */
bool sides_load_lists(struct sides *sides, const struct path_list reports[2]);
void sides_finish(struct sides *sides);

/* What `glprof ab` or `glprof nightly` judged these runs by; else the default. */
double sides_threshold(const struct sides *sides);

/* Adds the runs in a folder, but for those that only explain the others. False if there is none. */
bool runs_load_folder(struct run_list *runs, const char *folder,
                      const struct load_request *request);

/* Returns true, and says so, if they are of several titles. */
bool runs_are_mixed(const struct run_list *runs);

#endif
