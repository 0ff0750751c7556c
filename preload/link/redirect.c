#include "preload/link/redirect.h"

#include <dlfcn.h>

/* Returns whether the binding is settled. */
static bool take(struct redirect *redirect, struct binding *binding) {
	void *held;
	if (!binding->examined) {
		/* Asking the loader also waits for another thread that is still loading the module. */
		redirect->from = loader_symbol(RTLD_DEFAULT, redirect->list.only);
		binding->examined = true;
	}
	if (!got_read(&redirect->list, binding, &held)) {
		return false;
	}
	bool lazy = binding_is_lazy(binding, held);
	if (redirect->from == NULL || loader_is_ours(binding->slot) ||
	    (!lazy && held != redirect->from)) {
		return true;
	}
	return (!lazy || redirect->takes_lazy) &&
	       got_write(&redirect->list, binding, held, redirect->to);
}

void redirect_apply(struct redirect *redirect) {
	if (atomic_flag_test_and_set(&redirect->busy)) {
		return;
	}
	size_t open = 0;
	got_scan(&redirect->list);
	ARRAY_EACH (binding, &redirect->list.bindings) {
		if (!take(redirect, binding)) {
			redirect->list.bindings.items[open++] = *binding;
		}
	}
	redirect->list.bindings.count = open;
	atomic_flag_clear(&redirect->busy);
}
