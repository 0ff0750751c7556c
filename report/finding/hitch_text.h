#ifndef REPORT_FINDING_HITCH_TEXT_H
#define REPORT_FINDING_HITCH_TEXT_H

/* Hitches in words, which hold text from the program. */

#include "report/analyze/view.h"

/* "81.0 ms in glLinkProgram", and the like. */
void hitch_explain(struct buffer *out, const struct hitch *hitch);

/* Adds sentences, each with its NUL, on the cause that loses most time in the `most` worst hitches.
 * Returns the hitch that they describe, or NULL if none is bad enough to be felt. */
const struct hitch *hitches_add_advice(struct buffer *out, const struct view *view, size_t most);

#endif
