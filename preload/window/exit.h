#ifndef PRELOAD_WINDOW_EXIT_H
#define PRELOAD_WINDOW_EXIT_H

/* Collects the last frames when a thread or the process ends, while the driver is still whole. */

struct session;

/* When the library is loaded. */
void exit_watch_main_thread(void);

/* When a thread gets a context. */
void exit_watch_thread(struct session *session);

/* When a context starts recording, by which time the driver has its own handlers in place. */
void exit_watch_process(void);

/* At the very end. */
void exit_deliver_without_gl(void);

#endif
