#ifndef PRELOAD_LINK_GOT_H
#define PRELOAD_LINK_GOT_H

/* Finds the slots through which modules reach hooked functions, and reads and writes them. Another
 * thread may unload a module at any time, so each access is made under the loader's list lock. None
 * of this waits for a constructor, or touches dlerror(). */

#include "preload/link/loader.h"
#include "util/array.h"

struct binding {
	void **slot;
	int hook; /* or -1 for a function of libc */
	bool variable, read_only;
	bool in_table;        /* the GOT, rather than the module's own data */
	bool in_plugin;       /* a module that was loaded after the program's start */
	uintptr_t start, end; /* of the module */

	/* For its user; zero at first. */
	bool examined, looked;
	int64_t bypassing_since_ns;
};

static inline bool binding_module_has(const struct binding *binding, const void *address) {
	return (uintptr_t)address >= binding->start && (uintptr_t)address < binding->end;
}

/* Whether the slot still leads to the module's own code, which binds it at the first call. */
static inline bool binding_is_lazy(const struct binding *binding, const void *held) {
	return binding->in_table && binding_module_has(binding, held);
}

/* All zero is empty. */
struct got_list {
	const char *only; /* if set, the one import that is listed, in place of the hooked functions */
	ARRAY(struct binding) bindings;
	struct loader_counts counts;   /* when it was made */
	size_t first_modules, modules; /* how many there were at the first scan, and at the last */
};

/* Adds the bindings of the modules that are new. After an unload, that is all plug-ins. */
void got_scan(struct got_list *list);

/* Both return false, and do nothing, if a module was unloaded since the scan. A slot is only
 * written if it still has the value `held`. A read-only one needs a module that is done loading. */
bool got_read(const struct got_list *list, const struct binding *binding, void **held);
bool got_write(const struct got_list *list, const struct binding *binding, void *held,
               void *target);

#endif
