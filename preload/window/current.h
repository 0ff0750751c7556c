#ifndef PRELOAD_WINDOW_CURRENT_H
#define PRELOAD_WINDOW_CURRENT_H

/* Follows which context is current on each thread, and keeps thread.h up to date with it. All of
 * these run inside a hook. */

#include "preload/window/context.h"

/* Before a call that makes `handle` current, and after it succeeds. `provider` is that call. */
void current_switching(const void *handle);
void current_switched(struct context_handle id, gl_function provider);

/* Asks EGL and GLX, at most once a second, for a context that became current unseen.
 * `complain` if the program is making the GPU work. */
struct context *current_search(bool complain);

#endif
