#ifndef PRELOAD_LINK_THUNKS_H
#define PRELOAD_LINK_THUNKS_H

/* A program can reach one function through several libraries, each with its own address, so
 * every hook has several slots. Slot 0 is the exported symbol; lookups hand out the others. */
#define HOOK_SLOTS 8
#define THUNK_SIZE 64

/* What thunks.S knows of the C structures; hook.c checks it. */
#define THREAD_COUNTER 0
#define THREAD_HOOK_INDEX __SIZEOF_POINTER__
#define COUNTER_FIRST 0
#define COUNTER_GATE 8
#define COUNTER_LEFT 16
#define SLOT_SIGNATURE 0
#define SLOT_REAL 8
#define SLOT_SIZE 16
#define THUNK_SITE_SHIFT 25

#endif
