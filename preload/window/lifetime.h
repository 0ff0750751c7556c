#ifndef PRELOAD_WINDOW_LIFETIME_H
#define PRELOAD_WINDOW_LIFETIME_H

/* The beginnings and ends of contexts. At an end, the last frames are read while that is still
 * possible, with a bounded wait. Owns no state. All of these run inside a hook. */

#include "preload/window/context.h"

/* `provider` is the function that made it. */
void context_created(const struct window_system *system, void *display, void *handle,
                     void *shared_handle, gl_function provider);
void context_destroying(const struct window_system *system, void *display, void *handle);

void display_opened(void *display, void *connection);
void display_terminating(void *display);

/* Before an X, Wayland or GBM connection closes, which may take the driver with it. */
void connection_closing(void *connection);

/* After a dlclose that unloaded something. */
void contexts_forget_unloaded(void);

/* Delivers the frames of every context that no other thread holds. They all live on. */
void contexts_drain(bool may_call_gl);

/* Whether another thread is alive and has just been rendering. */
bool contexts_are_busy(void);

/* Delivers the ended frames of such threads, without GPU times. They record on. */
void contexts_deliver_busy(void);

/* Delivers the ended frames of all contexts, without GPU times, and records no more of them. */
void contexts_abandon(void);

#endif
