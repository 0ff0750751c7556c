/* What happens when the library is loaded, and at the very end of the process. */

#include <errno.h>

#include "preload/base/process.h"
#include "preload/exit.h"
#include "preload/link/rebind.h"
#include "preload/lookup.h"
#include "preload/steps.h"
#include "preload/wrappers.h"
#include "protocol/loading.h"
#include "util/scope.h"

// NOLINTNEXTLINE: the sanitizer's name
EXPORT EARLY const char *__asan_default_options(void) {
	return ASAN_ANY_ORDER;
}

__attribute__((constructor)) static void on_load(int count, char **arguments) {
	(void)count;
	KEEP_ERRNO();
	process_load(arguments);
	steps_prepare();
	exec_prepare();
	children_prepare();
	jumps_prepare();
	rebind_start();
	lookup_start();
	exit_watch_main_thread();
}

/* Runs after every atexit handler, so the driver may be gone. */
__attribute__((destructor)) static void on_unload(void) {
	exit_end_session();
}
