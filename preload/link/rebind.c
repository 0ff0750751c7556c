#include "preload/link/rebind.h"

#include <dlfcn.h>
#include <errno.h>

#include "preload/base/log.h"
#include "preload/base/process.h"
#include "preload/link/got.h"
#include "preload/link/providers.h"
#include "util/clock.h"
#include "util/scope.h"

#define WATCH_PERIOD_NS (100 * NS_PER_MS)

static atomic_bool started;
static atomic_flag busy = ATOMIC_FLAG_INIT;
/* For the thread that has set `busy`. The list keeps the bindings that are not settled. */
static struct got_list list;
static int64_t watched_ns;

/* What is known of the moment at which the bindings are gone through. */
struct occasion {
	bool at_swap; /* the loader may not be asked: another thread may hold it for any length of time
	               */
	/* Looking into a module means opening it, and that runs its constructors if they are still due.
	 * So it is done only for variables, and in a module that is known to have run. */
	bool for_variables;
	const void *module; /* an address in it */
};

static bool may_look(const struct binding *binding, struct occasion occasion) {
	return binding_module_has(binding, occasion.module) ||
	       (binding->variable && occasion.for_variables);
}

static const char *name_of(const struct binding *binding) {
	return binding->hook >= 0 ? hook_table[binding->hook].symbol : "dlsym";
}

static void *thunk_for(const struct binding *binding, void *provider) {
	bool global = provider == loader_symbol(RTLD_NEXT, name_of(binding));
	return (void *)(global ? hook_export(binding->hook)
	                       : hook_thunk_for(binding->hook, (gl_function)provider));
}

/* Nothing tells whether a plug-in prefers its own libraries. So a slot that is not bound yet is
 * taken only where that makes no difference. */
static void *target_by_looking(const struct binding *binding) {
	void *own = loader_symbol_near(binding->slot, name_of(binding));
	void *global = loader_symbol(RTLD_NEXT, name_of(binding));
	bool is_sure = loader_is_function(own) && (global == NULL || global == own);
	return is_sure ? thunk_for(binding, own) : NULL;
}

/* A pointer in the module's data may have been changed by the program since. */
static bool is_the_function(const struct binding *binding, const void *held) {
	Dl_info info;
	return dladdr(held, &info) != 0 && !loader_is_variable(held) &&
	       (binding->in_table || (info.dli_sname != NULL && info.dli_saddr == held &&
	                              strcmp(info.dli_sname, name_of(binding)) == 0));
}

static void *target_behind_preload(const struct binding *binding, void *first) {
	struct loaded_module module;
	bool preloaded = binding->in_table && hook_table[binding->hook].role == HOOK_ROLE_WINDOW &&
	                 loader_module_at(first, &module) && module.path[0] != '\0' &&
	                 !loader_is_variable(first);
	return preloaded ? (void *)hook_thunk_for(binding->hook, (gl_function)first) : NULL;
}

/* Sets what the slot should hold, if it should change. Returns whether that settles it. */
static bool find_target(const struct binding *binding, void *held, void *first, bool looks,
                        void **target) {
	if (binding->hook < 0) {
		*target = binding->in_table && loader_is_ours(first) ? first : NULL;
		return true;
	}
	bool holds_export = held == (void *)hook_export(binding->hook);
	if (binding->variable) {
		void *own =
		    holds_export && looks ? loader_symbol_near(binding->slot, name_of(binding)) : NULL;
		*target = own != NULL && loader_is_variable(own) ? own : NULL;
		return looks || !holds_export;
	}
	if (!loader_is_ours(first)) {
		*target = target_behind_preload(binding, first);
	} else if (binding->in_plugin && (holds_export || binding_is_lazy(binding, held))) {
		*target = looks ? target_by_looking(binding) : NULL;
		return looks && (holds_export || *target != NULL);
	} else if (binding->in_plugin && !loader_is_ours(held) && is_the_function(binding, held)) {
		*target = thunk_for(binding, held);
	}
	return true;
}

static void note_bypass(const struct binding *binding) {
	if (hook_table[binding->hook].role == HOOK_ROLE_WORK) {
		unseen_note(CAVEAT_UNHOOKED_CALLS);
		log_problem("a plug-in is bound straight to the driver; some of its calls may be missed");
	}
}

/* Returns whether the binding is settled. */
static bool settle(struct binding *binding, struct occasion occasion) {
	bool looks = may_look(binding, occasion) && !binding->looked;
	if (binding->examined && !looks) {
		return false;
	}
	/* Asking the loader also waits for another thread that is still loading the module. */
	void *first = loader_symbol(RTLD_DEFAULT, name_of(binding));
	void *held;
	void *target = NULL;
	if (!got_read(&list, binding, &held)) {
		return false;
	}
	binding->examined = true;
	binding->looked |= looks;
	bool settled = find_target(binding, held, first, looks, &target);
	return settled && (target == NULL || target == held || got_write(&list, binding, held, target));
}

/* Finds what has come to pass us by. Returns whether the binding is settled. */
static bool watch(struct binding *binding, int64_t now) {
	struct loaded_module provider;
	void *held;
	if (!binding->in_plugin || !binding->in_table || binding->variable || binding->hook < 0 ||
	    !got_read(&list, binding, &held) || loader_is_ours(held) ||
	    binding_is_lazy(binding, held) || !loader_module_at(held, &provider) ||
	    provider.precedes_us) {
		return false;
	}
	if (binding->examined) {
		/* It was bound by a call. */
		note_bypass(binding);
		return got_write(&list, binding, held,
		                 (void *)hook_thunk_for(binding->hook, (gl_function)held));
	}
	/* It may still be loading, and the program's first lookup will settle it. */
	binding->bypassing_since_ns =
	    binding->bypassing_since_ns != 0 ? binding->bypassing_since_ns : now;
	if (now - binding->bypassing_since_ns >= WATCH_PERIOD_NS * 5) {
		note_bypass(binding);
	}
	return false;
}

EARLY static void rebind(struct occasion occasion) {
	if (!started || atomic_flag_test_and_set(&busy)) {
		return;
	}
	KEEP_ERRNO();
	int64_t now = occasion.at_swap ? clock_now() : 0;
	if (!occasion.at_swap || now - watched_ns >= WATCH_PERIOD_NS) {
		watched_ns = now;
		got_scan(&list);
		size_t open = 0;
		ARRAY_EACH (binding, &list.bindings) {
			if (!(occasion.at_swap ? watch(binding, now) : settle(binding, occasion))) {
				list.bindings.items[open++] = *binding;
			}
		}
		list.bindings.count = open;
	}
	atomic_flag_clear(&busy);
}

void rebind_start(void) {
	started = !loader_has_earlier_copy();
	rebind_new_modules();
}

void rebind_new_modules(void) {
	rebind((struct occasion){.for_variables = true});
}

EARLY void rebind_running_module(const void *address) {
	rebind((struct occasion){.module = address});
}

void rebind_at_swap(void) {
	rebind((struct occasion){.at_swap = true});
}
