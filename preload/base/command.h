#ifndef PRELOAD_BASE_COMMAND_H
#define PRELOAD_BASE_COMMAND_H

/* The command line, as members of the run key. A value that may be a secret gives way to a digest
 * under a key that stays on the machine. Runs can so be told apart, and a guess cannot be tested.
 */

#include "util/buffer.h"

/* `words` has a NUL after each. Adds "command" and, where that has digests, "argumentsKey". */
void command_add(struct buffer *out, const struct buffer *words, bool in_full);

#endif
