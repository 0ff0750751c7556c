#ifndef REPORT_RENDER_HITCH_TEXT_H
#define REPORT_RENDER_HITCH_TEXT_H

#include "report/analyze/pacing.h"
#include "util/buffer.h"

/* "81.0 ms in glLinkProgram", and the like. Holds text from the program. */
void hitch_explain(struct buffer *out, const struct hitch *hitch);

#endif
