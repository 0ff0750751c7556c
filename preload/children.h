#ifndef PRELOAD_CHILDREN_H
#define PRELOAD_CHILDREN_H

/* Finds the real wait functions, while no signal handler is running. */
void children_prepare(void);

#endif
