#ifndef PRELOAD_LINK_PROVIDERS_H
#define PRELOAD_LINK_PROVIDERS_H

/* Which real function stands behind each thunk. Lock-free; safe from any thread. */

#include "gl/fast_path.h"
#include "preload/link/hook_table.h"
#include "preload/link/thunks.h"

struct hook_slot {
	/* That of the entry point (see gl/fast_path.h); but 0, which joins nothing, while there is no
	 * `real`. The fast path then needs no test for NULL. */
	_Atomic uint64_t signature;
	_Atomic(gl_function) real;
};

extern struct hook_slot hook_slots[HOOK_COUNT * HOOK_SLOTS] __attribute__((visibility("hidden")));

/* Returns the hook with that symbol, or -1. */
int hook_find(const char *symbol);

gl_function hook_export(int id);

/* A thunk that calls `real`; or `real` itself, with a warning, if the hook has no slot left. */
gl_function hook_thunk_for(int id, gl_function real);

/* Finds the function that `caller` would have been linked to. Never NULL; leaves errno alone. */
gl_function hook_resolve(unsigned index, const void *caller);

static inline uint64_t hook_signature(unsigned index, const void *site) {
	return signature_at(atomic_load_explicit(&hook_slots[index].signature, memory_order_acquire),
	                    site);
}

static inline gl_function hook_known_real(unsigned index) {
	return atomic_load_explicit(&hook_slots[index].real, memory_order_relaxed);
}

static inline gl_function hook_real(unsigned index, const void *caller) {
	gl_function real = hook_known_real(index);
	return LIKELY(real != NULL) ? real : hook_resolve(index, caller);
}

extern _Atomic(const void *) hook_new_caller __attribute__((visibility("hidden")));

/* An address in a plug-in for which hook_resolve() has just had to search, or NULL. */
static inline const void *providers_take_new_caller(void) {
	return LIKELY(atomic_load_explicit(&hook_new_caller, memory_order_relaxed) == NULL)
	           ? NULL
	           : atomic_exchange(&hook_new_caller, NULL);
}

/* After a dlclose that unloaded something. */
void providers_forget_unloaded(void);

#endif
