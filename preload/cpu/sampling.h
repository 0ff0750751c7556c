#ifndef PRELOAD_CPU_SAMPLING_H
#define PRELOAD_CPU_SAMPLING_H

/* For --cpu: has each thread copy its own stack as it uses CPU time. Without --cpu, all of these do
 * nothing. Owns the timers. Safe from any thread.
 *
 * A timer on a thread's CPU clock expires in the kernel's tick, and its signal is raised only as
 * the thread returns to user mode. So it never interrupts a system call. */

#include "preload/base/process.h"

/* When the process begins to use GL. */
void sampling_prepare(const struct process *process);

/* Once the process has started a thread, and then every so often: begins, if the command wants
 * that, and follows threads and libraries. */
void sampling_maintain(void);

/* The command looks at such a thread while it sleeps. */
void sampling_note_render_thread(void);

void sampling_note_unload(void);

#endif
