#ifndef REPORT_RENDER_COMPARISON_H
#define REPORT_RENDER_COMPARISON_H

/* Presents the results of diff_runs() and history_of(). */

#include <jansson.h>
#include <stdio.h>

#include "util/buffer.h"

void diff_print_text(FILE *out, const json_t *diff, bool colour);
void diff_print_markdown(FILE *out, const json_t *diff);

/* "frame time, p99 at most 16.6 ms: kept, at 12.000 ms", for one of a diff's limits. */
void diff_add_limit(struct buffer *out, const json_t *limit);

/* With `strict`, "too noisy to tell" fails too. */
void diff_print_junit(FILE *out, const json_t *diff, bool strict);

void history_print(FILE *out, const json_t *history, bool colour);

#endif
