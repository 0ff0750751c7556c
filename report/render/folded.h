#ifndef REPORT_RENDER_FOLDED_H
#define REPORT_RENDER_FOLDED_H

/* Stacks as flame graph tools read them: a line for each, with its microseconds. */

#include "report/analyze/stacks.h"

void folded_add(struct buffer *out, const struct cpu_profile *profile);

#endif
