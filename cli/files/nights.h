#ifndef CLI_FILES_NIGHTS_H
#define CLI_FILES_NIGHTS_H

/* The record of a night in a store, as JSON; docs/json.md gives its keys. Reading adds `folder`.
 * These functions say what goes wrong. */

#include "cli/files/folder.h"
#include "report/compare/run.h"

#define STORE_FORMAT 1
#define NIGHT_PAGE "comparison.html"
#define NIGHT_MARKDOWN "comparison.md"

/* The verdicts that no comparison has. */
#define NIGHT_FIRST "first night"
#define NIGHT_KILLED "killed"
#define NIGHT_UNJUDGED "cannot tell"

/* NULL if it is damaged, or of a later format. */
json_t *night_read(const char *folder);
bool night_write(const char *folder, const json_t *night);

/* A list of the records of these folders. */
json_t *nights_read(const struct path_list *folders);

void night_set_runs(json_t *night, const char *folder, const struct run_list *runs);

/* Adds its runs, unless they drew something that nobody has accepted. */
void night_add_runs(struct run_list *runs, const json_t *night);

/* What a page or a table shows of it. Its links begin at the folder `from`, which holds it. */
json_t *night_to_show(const json_t *night, const char *from);

#endif
