#ifndef CLI_BASE_SHELL_H
#define CLI_BASE_SHELL_H

/* Command lines, for a shell and for a reader. */

#include "util/buffer.h"

/* Adds a space unless `out` is empty, and the word, in quotes if it needs them. */
void shell_add_word(struct buffer *out, const char *word);

/* Adds a shell command as one word that may be published: without the values that may be secrets,
 * unless GLPROF_ARGUMENTS is "all". */
void shell_add_public_command(struct buffer *out, const char *command);

/* Adds an option and its value, unless that is NULL. */
void shell_add_option(struct buffer *out, const char *option, const char *value);

#endif
