#ifndef REPORT_RENDER_NIGHTS_H
#define REPORT_RENDER_NIGHTS_H

/* Presents lists of the records of nights. */

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* A row for each title. */
void nights_print_overview(FILE *out, const json_t *nights, bool as_markdown);

/* The last nights that did not pass, if there are any. */
void nights_print_failures(FILE *out, const json_t *nights);

/* Its verdict and cause, for a night that has no comparison. */
void night_print(FILE *out, const json_t *night, bool as_markdown);

/* `details` has a text for each night. */
void nights_print_junit(FILE *out, const json_t *nights, char *const *details);

#endif
