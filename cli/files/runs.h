#ifndef CLI_FILES_RUNS_H
#define CLI_FILES_RUNS_H

/* Folders of reports, and their digests. These functions say what goes wrong. */

#include "report/compare/digest.h"

struct path_list {
	char **items;
	size_t count, capacity;
};

/* The file itself, or the reports in a folder and below it, sorted. False if there are none. */
bool runs_list(struct path_list *paths, const char *path);
void path_list_finish(struct path_list *paths);

/* With `skip` NULL, the warm-up is the first two seconds, but at most a fifth of the frames. */
json_t *runs_digest(const char *path, const struct skip *skip, unsigned ranked_keys);

/* The digests of a report or a folder, with items, for a comparison. NULL if any is unusable. */
json_t *runs_load(const char *path, const struct skip *skip);

#endif
