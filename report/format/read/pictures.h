#ifndef REPORT_FORMAT_READ_PICTURES_H
#define REPORT_FORMAT_READ_PICTURES_H

/* The pictures of `glprof why` in a run key. They are not for everyone's eyes. */

#include <jansson.h>
#include <stdbool.h>

bool run_has_pictures(json_t *run);
void why_remove_pictures(json_t *why);

#endif
