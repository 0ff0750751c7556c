#ifndef REPORT_RENDER_COMPARISON_H
#define REPORT_RENDER_COMPARISON_H

/* Presents a diff or a history. docs/nightly.md gives the keys of their JSON. */

#include <stdio.h>

#include "report/compare/diff.h"
#include "report/compare/history.h"

enum diff_format { DIFF_TEXT, DIFF_JSON, DIFF_MARKDOWN, DIFF_JUNIT };
#define DIFF_FORMATS "text|json|markdown|junit"

void diff_print(FILE *out, const struct diff *diff, int format, bool strict);

/* "GPU total +12.3%": the figure that the verdict rests on most. Adds nothing if there is none. */
void diff_add_size(struct buffer *out, const struct diff *diff, bool with_interval);

/* "more fragments, +30%" or "the same work, more slowly"; nothing where counts are lacking. */
void diff_add_reason(struct buffer *out, const struct culprit *culprit);

/* The same, with what became of the item and whether that is noise. */
void diff_add_remark(struct buffer *out, const struct culprit *culprit);

/* All that is said above the tables, the headline first. Each sentence is ended by a NUL. */
void diff_add_sentences(struct buffer *out, const struct diff *diff);

/* "50-399" or "1003-2168, 998-2100"; the frames that count in each run. */
void runs_add_frames(struct buffer *out, const struct run_list *runs);

void diff_print_junit(FILE *out, const struct diff *diff, bool strict);

/* "frame time, p99 at most 16.6 ms: kept, at 12.000 ms" */
void diff_add_limit(struct buffer *out, const struct limit_check *limit);

void history_print(FILE *out, const struct history *history);

json_t *diff_to_json(const struct diff *diff);
json_t *history_to_json(const struct history *history);

#endif
