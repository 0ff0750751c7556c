#ifndef PRELOAD_EXIT_H
#define PRELOAD_EXIT_H

/* Collects the last frames when a thread or the process ends, while the driver is still whole.
 * Owns the handlers that make this happen. */

/* When the library is loaded. */
void exit_watch_main_thread(void);

/* When a thread has got a context. */
void exit_watch_thread(void);

/* When a context starts recording, by which time the driver has its own handlers in place. */
void exit_watch_process(void);

/* At the very end. Calls no GL. */
void exit_end_session(void);

#endif
