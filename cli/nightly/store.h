#ifndef CLI_NIGHTLY_STORE_H
#define CLI_NIGHTLY_STORE_H

/* The folder that `glprof nightly` keeps; docs/store.md gives its layout. Each file is replaced
 * whole, and a night counts as killed until its record says otherwise. These functions say what
 * goes wrong. */

#include <time.h>

#include "cli/files/nights.h"

#define STORE_INDEX "index.html"
#define STORE_SUMMARY "summary.md"
#define STORE_JUNIT "junit.xml"
#define TITLE_HISTORY "history.html"

struct store {
	char *folder; /* absolute */
	int lock;
};

/* Waits until no other night has it. store_close() follows either way. */
bool store_open(struct store *store, const char *folder);
void store_close(struct store *store);

/* Adds the folders of its titles. */
void store_list_titles(const struct store *store, struct path_list *folders);

/* The caller frees what these return: the folder of a title; a new one for a night in it, or NULL;
 * and the folder of its baseline, or NULL if it has none. */
char *store_title_folder(const struct store *store, const char *title);
char *title_add_night(const char *title_folder, time_t started);
char *title_baseline(const char *title_folder);

bool title_set_baseline(const char *title_folder, const char *night_folder);

/* A list of the records of its nights, in order; or of only the last that can be read. */
json_t *title_nights(const char *title_folder, bool only_last);

/* Removes what killed nights have left, and then old files until its nights have at most that size.
 * The baseline and the last night stay whole. */
void title_trim(const char *title_folder, uint64_t most_bytes);

#endif
