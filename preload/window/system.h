#ifndef PRELOAD_WINDOW_SYSTEM_H
#define PRELOAD_WINDOW_SYSTEM_H

#include "gl/api.h"

struct context;

/* The little that differs between EGL and GLX. */
struct window_system {
	const char *get_proc_address, *get_current_context, *get_current_display;
	bool handles_span_displays; /* a context may be used through any connection to its server */

	/* Runs `job` with a context that is current nowhere made current, and leaves the thread as
	 * it was. Returns false if that cannot be done safely. */
	bool (*borrow)(struct context *context, void (*job)(struct context *));
};

extern const struct window_system egl_system, glx_system;

#endif
