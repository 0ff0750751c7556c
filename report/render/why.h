#ifndef REPORT_RENDER_WHY_H
#define REPORT_RENDER_WHY_H

/* The answer of `glprof why`, for people and for scripts. */

#include <stdio.h>

#include "report/why/answer.h"
#include "util/buffer.h"

#define PLUS_MINUS "\xc2\xb1"

extern const char *const arm_names[ARM_COUNT];

/* Both add sentences, each ended by a NUL: the answer itself, and what may put it in doubt. */
void why_add_sentences(struct buffer *out, const struct answer *answer);
void why_add_notes(struct buffer *out, const struct answer *answer);

/* The decimals that its times are worth. */
int why_digits(const struct answer *answer);

void why_print(FILE *out, const struct answer *answer);
json_t *why_to_json(const struct answer *answer, bool with_pictures);

#endif
