#ifndef REPORT_FINDING_FINDING_H
#define REPORT_FINDING_FINDING_H

/* What a report shows, in words: how fast the program ran, what limits it, what to do, and how sure
 * that is. Every command and page leads with these sentences. They hold text from the program. */

#include "report/analyze/view.h"

/* The rankings that it needs. */
#define FINDING_KEYS (1U << KEY_PROGRAM | 1U << KEY_TARGET | 1U << KEY_CALL)

/* The answer of `glprof why` goes before what the timings suggest. The view's key, and how many
 * items it lists, make no difference. docs/json.md gives the keys. */
json_t *finding_of(const struct view *view);

#define EVIDENCE_EXPERIMENTS "experiments"
bool finding_rests_on_experiments(const struct view *view);

/* Adds its speed, limit, advice and confidence, each ended by a NUL. */
void finding_add_sentences(struct buffer *out, const json_t *finding);
#define LIMIT_SENTENCE 1 /* its place among them */

/* The same of how it ended, where that is news, and of its warnings. */
void finding_add_warnings(struct buffer *out, const json_t *finding);

/* "GPU-bound in 81% of frames; CPU-bound in 19%". Adds nothing if there is no verdict. */
void finding_add_verdict(struct buffer *out, const struct summary *summary);

#endif
