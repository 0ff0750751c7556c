#ifndef REPORT_RENDER_COMPARISON_H
#define REPORT_RENDER_COMPARISON_H

/* Presents a diff or a history. docs/nightly.md gives the keys of their JSON. */

#include <stdio.h>

#include "report/compare/diff.h"
#include "report/compare/history.h"

enum diff_format { DIFF_TEXT, DIFF_JSON, DIFF_MARKDOWN, DIFF_JUNIT, DIFF_FORMAT_COUNT };
extern const char *const diff_format_names[DIFF_FORMAT_COUNT];

/* By one of the functions below. */
void diff_print(FILE *out, const struct diff *diff, int format, bool strict, bool colour);

/* "GPU total +12.3%": the figure that the verdict rests on most. Adds nothing if there is none. */
void diff_add_size(struct buffer *out, const struct diff *diff, bool with_interval);

/* "more fragments, +30%" or "the same work, more slowly"; nothing where counts are lacking. */
void diff_add_reason(struct buffer *out, const struct culprit *culprit);

void diff_print_text(FILE *out, const struct diff *diff, bool colour);
void diff_print_markdown(FILE *out, const struct diff *diff);

/* With `strict`, "too noisy to tell" fails too. */
void diff_print_junit(FILE *out, const struct diff *diff, bool strict);

/* "frame time, p99 at most 16.6 ms: kept, at 12.000 ms" */
void diff_add_limit(struct buffer *out, const struct limit_check *limit);

void history_print(FILE *out, const struct history *history, bool colour);

/* Both return NULL when memory is short. */
json_t *diff_to_json(const struct diff *diff);
json_t *history_to_json(const struct history *history);

#endif
