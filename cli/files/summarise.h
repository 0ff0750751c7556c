#ifndef CLI_FILES_SUMMARISE_H
#define CLI_FILES_SUMMARISE_H

#include "cli/files/folder.h"
#include "report/analyze/load.h"
#include "report/render/summary.h"

enum summary_format { SUMMARY_TEXT, SUMMARY_JSON, SUMMARY_MARKDOWN };
#define SUMMARY_FORMATS "text|json|markdown"

struct summary_request {
	struct load_request load; /* text and Markdown choose their key, unless the layout has one */
	struct summary_layout layout;
	int format;
};

#define SHORT_TOP 5
#define DEFAULT_TOP 10

/* Prints the summary of a report; or of a folder's middle run, with the spread of all. */
bool summarise(const char *path, struct summary_request request);

/* The same as `glprof summary` without options. */
bool summarise_briefly(const char *path);

/* Gives the commands that show the rest of a report. */
void summarise_point_to_more(const char *path);

/* The short summary of repeated runs, as their folder would have it. */
void summarise_series(const struct path_list *reports);

#endif
