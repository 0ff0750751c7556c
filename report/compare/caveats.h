#ifndef REPORT_COMPARE_CAVEATS_H
#define REPORT_COMPARE_CAVEATS_H

/* What speaks against comparing two lists of digests, or has to be said with the result. */

#include "report/compare/digest.h"

/* Adds why these runs cannot be compared. Returns false if they can. */
bool caveats_add_conflict(struct buffer *out, const json_t *base, const json_t *new);

/* A list of sentences. `standout` names a program on which the verdict rests, or is NULL. */
json_t *caveats_of(const json_t *base, const json_t *new, const char *standout);

#endif
