/* libglprof-replay.so as libglprof.so sees it. */

#include <dlfcn.h>

#include "preload/replay/pace.h"
#include "preload/replay/player.h"
#include "preload/replay/x_server.h"
#include "util/scope.h"

static void attach(const struct replay_host *new_host) {
	INSIDE_REPLAY();
	host = new_host;
	player_attach();
}

static bool is_in_wrapped_library(const void *function) {
	return is_code_of("libc.so libc- librt libpthread libX11. libXi. libxcb ", function);
}

/* Another preload that wraps the function itself would be called back by our wrapper. */
static bool defines(const void *code, const char *name) {
	struct loaded_module module;
	const void *own = loader_symbol_near(code, name);
	return own != NULL && loader_module_at(code, &module) && (uintptr_t)own >= module.start &&
	       (uintptr_t)own < module.end;
}

/* Toolkits and runtimes open libX11 or libc, and look their functions up. */
static void *wrap(const char *name, void *found, const void *caller) {
	static void *_Atomic handle;
	struct loaded_module module;
	if (replay_settings()->step_ns == 0 || !is_programs_call(caller)) {
		return found;
	}
	INSIDE_REPLAY();
	if (handle == NULL && loader_module_at((const void *)wrap, &module)) {
		handle = dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD);
	}
	void *wrapper = is_in_wrapped_library(found) ? loader_symbol(handle, name) : NULL;
	return loader_is_ours(wrapper) && !defines(caller, name) ? wrapper : found;
}

static void add_window(uint32_t window) {
	HOLD_LOCK(&input_lock);
	x_add_window(window);
}

EXPORT const struct replay_library REPLAY_TABLE = {
    attach, wrap, thread_announce, add_window, pace_describe_step, pace_step, player_end,
};

__attribute__((constructor)) static void on_load(void) {
	KEEP_ERRNO();
	/* A signal's handler may call these, and cannot ask the loader. */
	real_now();
	real_thread_id();
	(void)!read(-1, NULL, 0);
	getpid();
	if (replay_settings()->step_ns != 0) {
		threads_prepare();
		pthread_atfork(NULL, NULL, pace_reset);
	}
}
