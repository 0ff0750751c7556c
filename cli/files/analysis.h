#ifndef CLI_FILES_ANALYSIS_H
#define CLI_FILES_ANALYSIS_H

/* Reads a report into a view of it. These functions say what goes wrong. */

#include "cli/files/input.h"
#include "report/analyze/spread.h"

struct analysis_request {
	struct skip skip;
	enum key by, pair[2];
	unsigned more_keys; /* a bit for each that is ranked too */
	size_t top;
	bool as_passes;
	bool finds_peaks; /* for the page, which then reads the input again */
	bool warned;      /* its warnings have been given */
};

/* It points into itself. */
struct analysis {
	struct input input;
	struct summary whole, play;
	struct phases phases;
	struct symbols symbols;
	struct view view;
};

/* Where a run has phases, it is read a second time for its play. analysis_finish() follows either
 * way. */
bool analysis_init(struct analysis *analysis, const char *path,
                   const struct analysis_request *request);
void analysis_finish(struct analysis *analysis);

/* Adds the figures of each readable report in a folder. False if there is none. */
bool analysis_list_runs(struct run_list *runs, const char *folder,
                        const struct analysis_request *request);

#endif
