#ifndef CLI_FILES_RUNS_H
#define CLI_FILES_RUNS_H

/* Folders of reports, and their digests. These functions say what goes wrong. */

#include "cli/files/input.h"
#include "report/compare/run.h"
#include "report/compare/stretch.h"

struct path_list {
	char **items;
	size_t count, capacity;
};

/* Adds the file itself, or the reports in a folder and below it, sorted. False if there are none.
 */
bool runs_list(struct path_list *paths, const char *path);

/* The same, but false only when memory is short. */
bool runs_find(struct path_list *paths, const char *path);
/* The largest report in a folder, or NULL. The caller frees it. */
char *runs_find_largest(const char *folder);

/* Makes a hidden folder beside `path`, where a sandbox that can write there finds it too. Gives its
 * absolute name, which ends with a slash. */
bool runs_make_temporary(struct buffer *folder, const char *path);
void runs_remove_folder(const char *folder);

void path_list_finish(struct path_list *paths);

/* Reads the whole input, and rewinds it. */
bool runs_survey(struct input *input, struct survey *survey);

bool runs_add_digest_of(struct digest_list *runs, struct input *input, const char *path,
                        struct skip skip, unsigned ranked_keys);

/* Without items, and without the report's warm-up. */
bool runs_add_digest(struct digest_list *runs, const char *path);

#endif
