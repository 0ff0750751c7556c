#include "preload/replay/next.h"

#include <dlfcn.h>

#include "util/scope.h"

/* A toolkit opens libX11 for itself alone, and closes it between two uses. */
static void *find_in_plugin(const char *name) {
	struct loaded_module module;
	void *function = loader_symbol_anywhere(name);
	if (function != NULL && loader_module_at(function, &module)) {
		dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD);
	}
	return function;
}

void *next_function(void **cache, const char *name) {
	void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
	if (function == NULL) {
		KEEP_ERRNO();
		function = loader_symbol(RTLD_NEXT, name) ?: find_in_plugin(name);
		__atomic_store_n(cache, function, __ATOMIC_RELAXED);
	}
	return function;
}
