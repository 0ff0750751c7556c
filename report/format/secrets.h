#ifndef REPORT_FORMAT_SECRETS_H
#define REPORT_FORMAT_SECRETS_H

/* What a report may show of a command and its environment. */

#include "util/common.h"

/* Any value can be a secret, even a number or a single letter, so only the names of options stay.
 * In place of the rest stands ARGUMENT_MARK, and in a report a digest after it. */
#define ARGUMENT_MARK "#"
#define ARGUMENT_DIGEST_LENGTH 8 /* hexadecimal digits */

#define ARGUMENTS_IN_FULL "all" /* in place of a key */

/* How much of the start of `word` cannot be a secret: all of "--fullscreen", "-f", "+set" and of
 * the name after "+set"; "--mode=" of "--mode=3"; and nothing of anything else. */
size_t argument_public_length(const char *previous, const char *word);

/* The environment variables that are known to be a driver's settings. No others are stored or
 * shown: a prefix such as LP_ or MESA_ may as well begin the name of a secret. */
bool is_driver_variable(const char *name, size_t length);

#endif
