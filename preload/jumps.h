#ifndef PRELOAD_JUMPS_H
#define PRELOAD_JUMPS_H

/* Finds the functions behind our longjmp wrappers, when the library is loaded. In a signal's
 * handler it would be too late to ask the loader. */
void jumps_prepare(void);

#endif
