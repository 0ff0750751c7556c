#ifndef PRELOAD_LINK_THUNKS_H
#define PRELOAD_LINK_THUNKS_H

/* A program can reach one function through several libraries, each with its own address, so
 * every hook has several slots. Slot 0 is the exported symbol; lookups hand out the others. */
#define HOOK_SLOTS 8
#define THUNK_SIZE 64

/* What thunks.S knows of the C structures; hook.c checks it. */
#define THREAD_FAST_PATH 0
#define THREAD_HOOK_INDEX __SIZEOF_POINTER__
#define FAST_PATH_EXPECTED 0
#define FAST_PATH_MASK 8
#define FAST_PATH_LEFT 16
#define FAST_PATH_VERTICES 24
#define SLOT_SIGNATURE 0
#define SLOT_REAL 8
#define SLOT_SIZE 16
#define THUNK_SITE_SHIFT 17

#endif
