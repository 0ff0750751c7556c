#ifndef PRELOAD_LINK_PROVIDERS_H
#define PRELOAD_LINK_PROVIDERS_H

/* Which real function stands behind each thunk. Lock-free; safe from any thread. */

#include "preload/hook_table.h"
#include "preload/link/thunks.h"

extern _Atomic(gl_function) hook_reals[HOOK_COUNT * HOOK_SLOTS]
    __attribute__((visibility("hidden")));

/* Returns the hook with that symbol, or -1. */
int hook_find(const char *symbol);

gl_function hook_export(int id);

/* A thunk that calls `real`; or `real` itself, with a warning, if the hook has no slot left. */
gl_function hook_thunk_for(int id, gl_function real);

/* Finds the function that `caller` would have been linked to. Never NULL; leaves errno alone. */
gl_function hook_resolve(unsigned index, const void *caller);

static inline gl_function hook_known_real(unsigned index) {
	return atomic_load_explicit(&hook_reals[index], memory_order_relaxed);
}

static inline gl_function hook_real(unsigned index, const void *caller) {
	gl_function real = hook_known_real(index);
	return LIKELY(real != NULL) ? real : hook_resolve(index, caller);
}

/* After a dlclose that unloaded something. */
void providers_forget_unloaded(void);

#endif
