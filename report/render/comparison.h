#ifndef REPORT_RENDER_COMPARISON_H
#define REPORT_RENDER_COMPARISON_H

/* Presents a diff or a history. docs/json.md gives the keys of their JSON. */

#include <stdio.h>

#include "report/compare/diff.h"
#include "report/compare/history.h"

enum diff_format { DIFF_TEXT, DIFF_JSON, DIFF_MARKDOWN, DIFF_JUNIT };
#define DIFF_FORMATS "text|json|markdown|junit"

void diff_print(FILE *out, const struct diff *diff, int format, bool strict);

/* Markdown whose pictures are files of these names beside it. */
#define PICTURE_FILES \
	{ "base.png", "new.png" }
void diff_print_beside_pictures(FILE *out, const struct diff *diff);

/* Adds that side's picture as a PNG file, or as its data URL; nothing if none is to be shown. */
void diff_add_picture(struct buffer *out, const struct diff *diff, int side, bool as_url);

/* The culprit of a regression or an improvement, and its shader's source. Each may be NULL. */
const struct culprit *diff_shown_culprit(const struct diff *diff, enum key *key);
const char *diff_shown_source(const struct diff *diff);

/* For a table, and for a sentence. */
void culprit_add_name(struct buffer *out, const struct culprit *culprit);
void culprit_add_title(struct buffer *out, const struct culprit *culprit);

/* "Culprit: ..., from 1.0 to 2.0 ms a frame." Adds nothing if there is none. */
void diff_add_culprit(struct buffer *out, const struct diff *diff);

/* The figure that the verdict rests on most. The last three are fractions, or NAN. */
struct diff_size {
	const char *title; /* NULL if there is none */
	double change, low, high;
};

struct diff_size diff_size_of(const struct diff *diff);

/* Whether it says anything. */
bool interval_is_shown(struct difference d);

/* One sentence without its full stop: what is wrong, or why it cannot tell. May add nothing. */
void diff_add_cause(struct buffer *out, const struct diff *diff);

/* "GPU total +12.3%". Adds nothing if there is no such figure. */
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

/* A JUnit file under construction. All zero is empty. */
struct junit {
	struct buffer xml;
	int cases, failures;
};

/* `failure` is NULL for a case that passes; `details` may have several lines. */
void junit_add_case(struct junit *junit, const char *program, const char *name, const char *failure,
                    const char *details);

/* Also finishes it. */
void junit_print(FILE *out, struct junit *junit, const char *name);

/* "frame time, p99 at most 16.6 ms: kept, at 12.000 ms" */
void diff_add_limit(struct buffer *out, const struct limit_check *limit);

void history_print(FILE *out, const struct history *history);

json_t *diff_to_json(const struct diff *diff);
json_t *history_to_json(const struct history *history);

#endif
