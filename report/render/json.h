#ifndef REPORT_RENDER_JSON_H
#define REPORT_RENDER_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "report/frame.h"

/* A string from untrusted bytes; JSON's null for NULL. */
json_t *json_text(const char *text);

/* Rounded to six decimals. */
json_t *json_rounded(double value);

/* Indented, with everything outside ASCII escaped, so that it is safe on a terminal. Takes the
 * reference. Returns false if `value` is NULL or cannot be written. */
bool json_print(FILE *out, json_t *value);

/* One frame as a timing document. `run` may be NULL. */
json_t *frame_to_json(const struct frame *frame, json_t *run);

#endif
