#ifndef PRELOAD_LINK_LOOKUP_H
#define PRELOAD_LINK_LOOKUP_H

#include "preload/link/loader.h"

/* What to give the program for a lookup of `name` that found `found`. */
gl_function lookup_wrap(const char *name, gl_function found);

/* Called by our dlsym, which then jumps to the result with its own arguments. */
dlsym_function *dlsym_route(void *handle, const char *name, const void *caller);

#endif
