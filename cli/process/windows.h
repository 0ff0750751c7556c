#ifndef CLI_PROCESS_WINDOWS_H
#define CLI_PROCESS_WINDOWS_H

/* Watches whether a program's X windows are shown, and tells its processes when that changes.
 * Asking the X server is too risky inside the program, where an error would end it. */

#include "protocol/channel.h"

/* All zero watches none. */
NAMED_ARRAY(windows, struct watched_window);

/* Takes a MESSAGE_WINDOW. */
void windows_add(struct windows *windows, struct message *message);
void windows_check(struct windows *windows);
void windows_finish(struct windows *windows);

#endif
