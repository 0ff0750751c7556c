#ifndef REPORT_FORMAT_ARGUMENTS_H
#define REPORT_FORMAT_ARGUMENTS_H

/* What a report may show of a command line. Any value can be a secret, even a number or a single
 * letter, so only the names of options stay. In place of the rest stands ARGUMENT_MARK, and in a
 * report a digest after it. */

#include "util/common.h"

#define ARGUMENT_MARK "#"
#define ARGUMENT_DIGEST_LENGTH 8 /* hexadecimal digits */

#define ARGUMENTS_IN_FULL "all" /* in place of a key */

/* How much of the start of `word` cannot be a secret: all of "--fullscreen", "-f", "+set" and of
 * the name after "+set"; "--mode=" of "--mode=3"; and nothing of anything else. */
size_t argument_public_length(const char *previous, const char *word);

#endif
