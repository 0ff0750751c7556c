#ifndef REPORT_FORMAT_WRITE_LINE_H
#define REPORT_FORMAT_WRITE_LINE_H

#include "report/format/frame.h"
#include "util/buffer.h"

/* Adds the frame as one line of JSON. `run` is the JSON text of the run key, or NULL.
 * Allocates only to grow `out`, and does not depend on the locale. */
void line_add_frame(struct buffer *out, const struct frame *frame, const char *run);

/* Gives the last line in `out` a tally, which it must not have yet. */
void line_append_tally(struct buffer *out, struct tally_entry *entries, size_t count);

/* The same for the run's state. */
void line_append_state(struct buffer *out, const struct frame *state);

#endif
