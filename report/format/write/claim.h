#ifndef REPORT_FORMAT_WRITE_CLAIM_H
#define REPORT_FORMAT_WRITE_CLAIM_H

/* Takes the file of a new report, without harm to what is there. */

#include <sys/types.h>

#include "util/buffer.h"

/* Whether the file begins as glprof writes a report, or as gunzip leaves one. */
bool file_is_report(const char *path);

/* Takes the lock that says that a file has a live writer. False if another process has it. */
bool claim_lock(int fd);

struct claim {
	struct buffer *path; /* changes if another name has to be taken */
	pid_t pid;           /* which that name then has in it */
	/* Whether the file at `path` must keep its name. Otherwise it becomes NAME.old. NULL: always.
	 */
	bool (*must_stay)(const void *data, const char *path);
	const void *data;
	bool replaced_old; /* a result: there was an older report in NAME.old */
};

#define REPLACED_OLD_FORMAT \
	"the last report has replaced the one before it in %s.old; to keep them all, give each a " \
	"name of its own"

/* Returns an empty, locked file with the mode of the one that it displaces; or -1, with the cause
 * in errno. */
int claim_file(struct claim *claim);

#endif
