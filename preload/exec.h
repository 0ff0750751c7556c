#ifndef PRELOAD_EXEC_H
#define PRELOAD_EXEC_H

/* Finds the functions behind our exec wrappers, when the library is loaded. After a fork it may be
 * too late to ask the loader. */
void exec_prepare(void);

#endif
