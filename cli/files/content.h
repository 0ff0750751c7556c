#ifndef CLI_FILES_CONTENT_H
#define CLI_FILES_CONTENT_H

/* A title's shader sources and pictures belong to its makers, so the user is told of each file that
 * has them, and can leave them out. */

#include "cli/files/output.h"
#include "report/compare/diff.h"

#define CONTENT_OPTION "--no-content leaves them out"
#define CONTENT_EXPORT "glprof export --format shareable makes a copy without them"
#define CONTENT_HELP "Leave out the program's shader sources and pictures"

/* `what` is "report" or "page", and `advice` one of the first two above. */
void content_say(const char *what, const char *advice);

/* Says so if a comparison in that format has them. */
void content_say_of_diff(const struct diff *diff, int format);

/* Copies a report without them, and without any argument or variable that may be a secret. */
bool content_copy_without(const char *from, struct output *to);

NAMED_ARRAY(descriptions, struct description);

/* From one frame of a report after the other. `clean` is empty at first. */
void content_remove(struct frame *frame, struct descriptions *clean);

#endif
