#ifndef CLI_NIGHTLY_PAGES_H
#define CLI_NIGHTLY_PAGES_H

/* The pages of a store, and its files for CI. These functions say what goes wrong. */

#include "cli/nightly/store.h"
#include "report/compare/diff.h"

/* `diff` and `runs` may be NULL. */
bool pages_write_night(const char *folder, const json_t *night, const struct diff *diff,
                       const struct run_list *runs, bool no_content);

bool pages_write_history(const char *title_folder, double threshold);

/* What is printed too. */
enum shown { SHOW_NOTHING, SHOW_PATH, SHOW_OVERVIEW };

bool pages_write_index(const struct store *store, enum shown shown);

#endif
