#ifndef REPORT_RENDER_STATUS_TEXT_H
#define REPORT_RENDER_STATUS_TEXT_H

#include <jansson.h>

#include "util/buffer.h"

/* A running process's answer to "status", in one line. Holds text from the program. */
void status_add_text(struct buffer *out, const json_t *status);

/* What may follow it: the frame rate and the GPU time, where they are known. */
void status_add_pace(struct buffer *out, const json_t *status);

#endif
