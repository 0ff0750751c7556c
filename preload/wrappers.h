#ifndef PRELOAD_WRAPPERS_H
#define PRELOAD_WRAPPERS_H

/* Our wrappers of libc's functions. Each of these finds the real ones, when the library is loaded:
 * after a fork, or in a signal's handler, it would be too late to ask the loader. */

#define EXPORT __attribute__((visibility("default")))

void children_prepare(void);
void exec_prepare(void);
void jumps_prepare(void);

#endif
