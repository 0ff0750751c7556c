#ifndef CLI_BASE_SHELL_H
#define CLI_BASE_SHELL_H

/* Command lines, for a shell and for a reader. */

#include "util/buffer.h"

/* Adds a space unless `out` is empty, and the word, in quotes if it needs them. */
void shell_add_word(struct buffer *out, const char *word);

/* A shell command as it may be published: without the values that may be secrets, unless
 * GLPROF_ARGUMENTS is "all". The caller frees it. */
char *shell_make_public(const char *command);

/* Adds an option and its value, unless that is NULL. */
void shell_add_option(struct buffer *out, const char *option, const char *value);

#endif
