#ifndef CLI_AB_AB_H
#define CLI_AB_AB_H

/* `glprof ab`. */

#include "cli/ab/request.h"

/* Prints the comparison, and returns the exit status. `folder` is NULL for a temporary one; with
 * `more`, it has an earlier comparison. */
int ab_compare(const struct ab_request *request, const char *folder, bool more, int format);

#endif
