#ifndef CLI_FILES_SUMMARISE_H
#define CLI_FILES_SUMMARISE_H

#include "cli/files/folder.h"
#include "report/analyze/load.h"

struct summary_request {
	struct load_request load;
	bool json;
	bool chooses; /* the key that tells most, in place of `by` */
};

#define DEFAULT_TOP 10

/* Prints the summary of a report; or of a folder's middle run, after the spread of all. */
bool summarise(const char *path, struct summary_request request);

/* Says whether these reports, of runs with a fixed step, are alike. */
void summarise_parting(const struct path_list *reports);

#endif
