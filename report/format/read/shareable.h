#ifndef REPORT_FORMAT_READ_SHAREABLE_H
#define REPORT_FORMAT_READ_SHAREABLE_H

/* What a run key holds that is not for everyone's eyes. */

#include <jansson.h>
#include <stdbool.h>

/* Reports from before the setting `arguments` hold the whole command line, and any variable whose
 * name begins like a driver's. Pages and comparisons are published, and must not pass those on.
 * This gives a copy of a run key, which may be NULL, with only what a report of today would have.
 */
json_t *run_shareable(json_t *run);

/* The pictures of `glprof why`. */
bool run_has_pictures(json_t *run);
void why_remove_pictures(json_t *why);

#endif
