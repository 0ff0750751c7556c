#ifndef REPORT_ANALYZE_BOUND_H
#define REPORT_ANALYZE_BOUND_H

/* What limits one frame. */

#include "report/analyze/neighbours.h"

enum bound { BOUND_CPU, BOUND_GPU, BOUND_VSYNC, BOUND_CAPPED, BOUND_COUNT };
extern const char *const bound_names[BOUND_COUNT];
extern const char *const bound_titles[BOUND_COUNT]; /* "CPU-bound" */

/* `usual_ns` is the neighbours' frame time. */
enum bound bound_of(const struct neighbours *neighbours, int64_t usual_ns);

#endif
