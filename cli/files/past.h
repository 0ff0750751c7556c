#ifndef CLI_FILES_PAST_H
#define CLI_FILES_PAST_H

/* The history of a folder of reports, or of a store. Only the reports that have changed since the
 * last time are read. */

#include "cli/files/folder.h"
#include "report/compare/history.h"

struct past {
	const char *folder;
	struct path_list reports; /* outside the nights */
	json_t *nights;           /* their records, in order */
	struct run_list runs;
	struct history history;
};

/* Skips, and names, the reports that are unusable or have no date. */
void past_init(struct past *past, const char *folder, double threshold);
void past_finish(struct past *past);

/* The history, with `nights` as night_to_show() gives them. */
json_t *past_to_json(const struct past *past);

#endif
