#ifndef CLI_FILES_FOLDER_H
#define CLI_FILES_FOLDER_H

/* Folders of reports. These functions say what goes wrong. */

#include "util/buffer.h"

#define NIGHT_FILE "night.json" /* in a store, and no report */

NAMED_ARRAY(path_list, char *);

/* Adds the file itself, or the reports in a folder and below it, sorted. False for none. */
bool folder_list_reports(struct path_list *paths, const char *path);

/* The same, but silent if there are none. */
void folder_find_reports(struct path_list *paths, const char *path);

/* Adds the reports in a folder and below it, sorted. With `nights`, the nights of a store go there,
 * and their reports nowhere. */
void folder_walk(struct path_list *paths, struct path_list *nights, const char *folder);

/* The largest report in a folder, or NULL. The caller frees it. */
char *folder_largest_report(const char *folder);

/* The library holds a lock on its report for as long as it may write. */
bool report_is_being_written(const char *path);

/* The bytes of a file, or of all files in a folder and below it. */
uint64_t folder_size(const char *folder);

/* Makes a hidden folder beside `path`, where a sandbox that can write there finds it too. Gives its
 * absolute name, which ends with a slash. */
bool folder_make_temporary(struct buffer *folder, const char *path);
void folder_remove(const char *folder);

void path_list_finish(struct path_list *paths);

#endif
