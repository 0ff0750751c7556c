/* Our dlclose: it saves the frames of a driver that is about to be unloaded, and afterwards forgets
 * every address that went with a module. Unlike dlopen, dlclose does not depend on its caller, so
 * it is safe to wrap. */

#include <dlfcn.h>

#include "preload/cpu/sampling.h"
#include "preload/link/loader.h"
#include "preload/link/providers.h"
#include "preload/track/sites.h"
#include "preload/window/lifetime.h"
#include "preload/window/thread.h"
#include "preload/wrappers.h"

EXPORT int dlclose(void *handle) {
	int saved_errno;
	bool outermost = thread_enter(ENTRY_OWN, &saved_errno);
	if (outermost) {
		struct recorder *recorder = context_recorder(thread.context);
		if (recorder != NULL && loader_handle_holds(handle, thread.context->provider)) {
			recorder_read_early(recorder);
		}
		/* A destructor may make GL calls of its own, and those are the program's. */
		thread_leave(saved_errno);
	}
	unsigned long long unloads = loader_counts().unloads;
	int status = loader_close(handle);
	if (status != 0 || loader_counts().unloads == unloads) {
		return status;
	}
	providers_forget_unloaded();
	sites_invalidate();
	sampling_note_unload();
	if (outermost && thread_enter(ENTRY_OWN, &saved_errno)) {
		contexts_forget_unloaded();
		thread_leave(saved_errno);
	}
	return status;
}
