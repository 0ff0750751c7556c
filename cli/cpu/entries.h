#ifndef CLI_CPU_ENTRIES_H
#define CLI_CPU_ENTRIES_H

/* Which GL function a call site calls. Dispatch stubs jump on and leave no frame, and drivers have
 * no symbols, so this reads the caller's code. It knows x86 only. */

#include "cli/cpu/image.h"

/* `lookups` is the file in which the library notes what the program has looked up (see notes.h).
 * Adds the name, or nothing. */
void entry_add_name(struct buffer *out, const struct image *image, uint64_t return_address,
                    const char *lookups);

#endif
