#include "preload/lookup.h"

#include <dlfcn.h>
#include <errno.h>

#include "preload/base/launcher.h"
#include "preload/link/providers.h"
#include "preload/link/rebind.h"
#include "preload/window/thread.h"

static gl_function wrap(const char *name, gl_function found) {
	int id = found != NULL && name != NULL ? hook_find(name) : -1;
	if (id < 0) {
		return found;
	}
	/* The program may be about to store the result in a variable of the same name. */
	rebind_new_modules();
	return loader_is_ours((const void *)found) ? found : hook_thunk_for(id, found);
}

gl_function lookup_wrap(const char *name, gl_function found) {
	gl_function result = wrap(name, found);
	launcher_note_lookup(process_get(), name, (const void *)result);
	return result;
}

/* What the lookup would find without glprof, with dlerror() set if that is nothing. */
static void *dlsym_past_us(void *handle, const char *name) {
	(void)handle;
	void *symbol = loader_next_dlsym()(RTLD_NEXT, name);
	__asm__ volatile("" ::: "memory"); /* no tail call: RTLD_NEXT must see our address */
	return symbol;
}

static void *dlsym_in_handle(void *handle, const char *name) {
	void *symbol = loader_next_dlsym()(handle, name);
	if (symbol == NULL) {
		return NULL;
	}
	int saved_errno = errno;
	if (loader_is_ours(symbol)) {
		if (!loader_is_function(loader_symbol(RTLD_NEXT, name))) {
			return dlsym_past_us(handle, name);
		}
	} else if (!thread.in_hook && loader_is_function(symbol)) {
		symbol = (void *)lookup_wrap(name, (gl_function)symbol);
	}
	errno = saved_errno;
	return symbol;
}

/* dlsym jumps here, so the return address is still its caller's. */
static void *dlsym_in_caller(void *handle, const char *name) {
	(void)handle;
	return loader_symbol_near(__builtin_return_address(0), name);
}

/* RTLD_DEFAULT and RTLD_NEXT would find our export. That is right only if there is a function
 * behind it that the caller could have found. */
static dlsym_function *route_global(void *handle, const char *name, const void *caller) {
	bool finds_us = loader_is_ours(loader_symbol(RTLD_DEFAULT, name)) || handle == RTLD_NEXT;
	if (!finds_us || (handle == RTLD_NEXT && !loader_precedes_us(caller))) {
		return loader_next_dlsym();
	}
	rebind_new_modules();
	void *global = loader_symbol(RTLD_NEXT, name);
	void *local =
	    global == NULL && handle == RTLD_DEFAULT ? loader_symbol_near(caller, name) : NULL;
	if (loader_is_function(global) || loader_is_function(local)) {
		return loader_next_dlsym();
	}
	return local != NULL ? dlsym_in_caller : dlsym_past_us;
}

EARLY dlsym_function *dlsym_route(void *handle, const char *name, const void *caller) {
	bool in_handle = handle != RTLD_DEFAULT && handle != RTLD_NEXT;
	if (in_handle) {
		rebind_running_module(((const struct link_map *)handle)->l_ld);
	}
	if (name == NULL || hook_find(name) < 0) {
		return loader_next_dlsym();
	}
	if (in_handle) {
		return dlsym_in_handle;
	}
	int saved_errno = errno;
	dlsym_function *target = route_global(handle, name, caller);
	errno = saved_errno;
	return target;
}
