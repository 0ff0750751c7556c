#ifndef REPORT_RENDER_EXPORT_H
#define REPORT_RENDER_EXPORT_H

/* Frames in the formats of other tools. */

#include <jansson.h>

#include "report/analyze/stacks.h"
#include "report/format/frame.h"
#include "util/buffer.h"

/* RFC 4180, a row an event. */
void csv_add_header(struct buffer *out);
void csv_add_frame(struct buffer *out, const struct frame *frame);

/* Stacks as flame graph tools read them: a line for each, with its microseconds. */
void folded_add(struct buffer *out, const struct cpu_profile *profile);

/* One frame as a timing document. `run` may be NULL. */
json_t *frame_to_json(const struct frame *frame, json_t *run);

#endif
