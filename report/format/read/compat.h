#ifndef REPORT_FORMAT_READ_COMPAT_H
#define REPORT_FORMAT_READ_COMPAT_H

/* Every guess at a fact that an earlier release did not record. All other code reads typed keys. */

#include <jansson.h>

#include "report/format/frame.h"

/* The reader does this to each frame. */
void compat_upgrade_frame(struct frame *frame);

/* Fills in, from its name, the description of a program or a target that has no kind. */
void compat_describe(struct description *description, enum key key);

/* Earlier reports hold the whole command line, and any variable whose name begins like a driver's.
 * Pages and comparisons are published, and must not pass those on. This gives a copy of a run key,
 * which may be NULL, with only what a report of today would have. */
json_t *run_shareable(json_t *run);

#endif
