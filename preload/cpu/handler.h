#ifndef PRELOAD_CPU_HANDLER_H
#define PRELOAD_CPU_HANDLER_H

/* The signal that takes a sample, and its handler.
 *
 * It is the one with which glibc makes all threads change their user ID. glibc lets no program
 * block, catch, ignore or wait for that signal, so it reaches the threads of drivers, which block
 * all others, and no program's use of signals changes. glibc's own still get to its handler. */

#include "protocol/samples.h"

#define SAMPLE_SIGNAL 33

/* Where samples go, or NULL. */
extern struct samples *_Atomic shared_samples __attribute__((visibility("hidden")));

/* Fails until glibc has installed its handler, which it does with the first thread. A timer must
 * give its thread's id as the signal's value. */
bool handler_install(void);

#endif
