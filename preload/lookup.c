#include "preload/lookup.h"

#include <dlfcn.h>
#include <errno.h>

#include "preload/base/launcher.h"
#include "preload/link/providers.h"
#include "preload/link/rebind.h"
#include "preload/link/redirect.h"
#include "preload/link/replay.h"
#include "preload/window/thread.h"
#include "util/scope.h"

/* In thunks.S. The library finds libc's dlsym with dlvsym, and so cannot export that too. */
__attribute__((visibility("hidden"))) dlsym_function own_dlsym;
__attribute__((visibility("hidden"))) dlvsym_function own_dlvsym;

static struct redirect versioned_lookups = {(void *)own_dlvsym, true, .list.only = "dlvsym"};
static atomic_bool started;

void lookup_start(void) {
	if (!loader_has_earlier_copy()) {
		redirect_apply(&versioned_lookups);
		started = true;
	}
}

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

/* A loader that looks up libc's own dlsym would find GL without us, so it gets ours. But a module
 * that replaces dlsym needs libc's to call. */
EARLY static bool wants_our_lookup(const char *name, const void *caller) {
	struct loaded_module module;
	if (!started || name == NULL || (strcmp(name, "dlsym") != 0 && strcmp(name, "dlvsym") != 0) ||
	    !loader_module_at(caller, &module)) {
		return false;
	}
	int saved_errno = errno;
	uintptr_t found = (uintptr_t)loader_symbol_in(module.path, "dlsym");
	errno = saved_errno;
	return found < module.start || found >= module.end;
}

static void *our_lookup_if(const void *found, const char *name) {
	return found == NULL                ? NULL
	       : strcmp(name, "dlsym") == 0 ? (void *)own_dlsym
	                                    : (void *)own_dlvsym;
}

static void *dlsym_of_lookup(void *handle, const char *name) {
	return our_lookup_if(loader_next_dlsym()(handle, name), name);
}

static void *dlvsym_of_lookup(void *handle, const char *name, const char *version) {
	return our_lookup_if(dlvsym(handle, name, version), name);
}

static void *dlvsym_in_handle(void *handle, const char *name, const char *version) {
	void *symbol = dlvsym(handle, name, version);
	KEEP_ERRNO();
	if (!thread.in_hook && loader_is_function(symbol)) {
		symbol = (void *)lookup_wrap(name, (gl_function)symbol);
	}
	return symbol;
}

/* dlsym jumps here, so the return address is still its caller's. */
static void *dlsym_for_replay(void *handle, const char *name) {
	void *symbol = loader_next_dlsym()(handle, name);
	KEEP_ERRNO();
	return symbol != NULL ? replay->wrap(name, symbol, __builtin_return_address(0)) : NULL;
}

EARLY dlvsym_function *dlvsym_route(void *handle, const char *name, const char *version,
                                    const void *caller) {
	(void)version;
	if (wants_our_lookup(name, caller)) {
		return dlvsym_of_lookup;
	}
	return handle != RTLD_DEFAULT && handle != RTLD_NEXT && name != NULL && hook_find(name) >= 0
	           ? dlvsym_in_handle
	           : dlvsym;
}

EARLY dlsym_function *dlsym_route(void *handle, const char *name, const void *unused,
                                  const void *caller) {
	(void)unused;
	bool in_handle = handle != RTLD_DEFAULT && handle != RTLD_NEXT;
	if (in_handle) {
		rebind_running_module(((const struct link_map *)handle)->l_ld);
	}
	if (in_handle && started) {
		redirect_apply(&versioned_lookups);
	}
	if (wants_our_lookup(name, caller)) {
		return dlsym_of_lookup;
	}
	if (name == NULL || hook_find(name) < 0) {
		return in_handle && name != NULL && replay != NULL ? dlsym_for_replay : loader_next_dlsym();
	}
	if (in_handle) {
		return dlsym_in_handle;
	}
	KEEP_ERRNO();
	return route_global(handle, name, caller);
}
