#ifndef PRELOAD_WINDOW_CURRENT_H
#define PRELOAD_WINDOW_CURRENT_H

/* Follows which context is current on each thread. All of these run inside a hook. */

#include "preload/hook.h"

/* Before a call that makes `handle` current, and after it has succeeded. */
void context_switching(struct hook *hook, const void *handle);
void context_switched(struct hook *hook, const struct window_system *system, void *display,
                      void *handle);

/* Forgets the thread's context. Calls no GL. */
void current_release(void);

/* Asks EGL and GLX, at most once a second, for a context that became current unseen.
 * `complain` if the program is making the GPU work. */
struct context *current_search(bool complain);

#endif
