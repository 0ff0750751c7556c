#ifndef REPORT_RENDER_FRAME_JSON_H
#define REPORT_RENDER_FRAME_JSON_H

#include <jansson.h>

#include "report/frame.h"

/* One frame as a timing document. `run` may be NULL. */
json_t *frame_to_json(const struct frame *frame, json_t *run);

#endif
