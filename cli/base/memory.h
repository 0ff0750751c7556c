#ifndef CLI_BASE_MEMORY_H
#define CLI_BASE_MEMORY_H

/* A shortage of memory. jansson leaves out of an object what it has no room for, so a command's
 * JSON can be trusted only if there was none. */

#include <stdbool.h>

void memory_watch_json(void);

void memory_say_short(const char *path);

/* Returns false if memory ran short, which has then been said once. */
bool memory_check(const char *path);

#endif
