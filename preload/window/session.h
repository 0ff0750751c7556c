#ifndef PRELOAD_WINDOW_SESSION_H
#define PRELOAD_WINDOW_SESSION_H

/* Owns all that one process records. It comes into being when the program first uses GL. The child
 * of a fork drops it untouched, locks and all, and starts its own if it uses GL too. */

#include "preload/window/registry.h"

struct session {
	pid_t pid; /* the child of a vfork sees its parent's session */
	struct reporter reporter;
	struct registry registry;
};

/* NULL if there is none yet. */
struct session *session_get(void);

/* NULL if this process is not to be recorded, or is past its end. */
struct session *session_start(void);

/* Stops our thread if the program is done with GL, as the driver stops its own. Some system calls
 * need a process to have only one. */
void session_rest_if_unused(void);

/* Lets no session start from now on. */
void session_refuse(void);

#endif
