#ifndef REPORT_RENDER_JSON_FRAME_H
#define REPORT_RENDER_JSON_FRAME_H

#include <jansson.h>

#include "report/format/frame.h"

/* One frame as a timing document. `run` may be NULL. */
json_t *frame_to_json(const struct frame *frame, json_t *run);

#endif
