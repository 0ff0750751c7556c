#ifndef REPORT_RENDER_CSV_H
#define REPORT_RENDER_CSV_H

#include "report/format/frame.h"
#include "util/buffer.h"

/* RFC 4180, a row an event. */
void csv_add_header(struct buffer *out);
void csv_add_frame(struct buffer *out, const struct frame *frame);

#endif
