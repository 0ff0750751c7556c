#ifndef UTIL_MESSAGE_H
#define UTIL_MESSAGE_H

/* The command's messages, on stderr. */

#include "util/common.h"

/* Prints "glprof: ...", with control characters made visible. */
void say(const char *format, ...) PRINTF(1, 2);

/* On a terminal, replaces the last such line; elsewhere, says one every few seconds. NULL clears
 * it. */
void say_progress(const char *format, ...) PRINTF(1, 2);

#endif
