#ifndef CLI_FILES_SUMMARISE_H
#define CLI_FILES_SUMMARISE_H

#include "cli/files/analysis.h"

struct summary_request {
	struct analysis_request analysis;
	bool json;
	bool chooses; /* the key that tells most, in place of `by` */
};

#define DEFAULT_TOP 10

/* Both print a summary, and return the exit code. That of a folder is of its middle run, after the
 * spread of all. */
int summarise_file(const char *path, struct summary_request request);
int summarise_folder(const char *path, struct summary_request request);

#endif
