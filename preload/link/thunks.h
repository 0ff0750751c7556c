#ifndef PRELOAD_LINK_THUNKS_H
#define PRELOAD_LINK_THUNKS_H

/* A program can reach one function through several libraries, each with its own address, so
 * every hook has several slots. Slot 0 is the exported symbol; lookups hand out the others. */
#define HOOK_SLOTS 8
#define THUNK_SIZE 32

#endif
