#ifndef PRELOAD_LOOKUP_H
#define PRELOAD_LOOKUP_H

/* Answers the program's lookups of GL functions with our thunks. Owns no state. */

#include "preload/link/loader.h"

/* What to give the program for a lookup of `name` that found `found`. */
gl_function lookup_wrap(const char *name, gl_function found);

/* Called by our dlsym, which then jumps to the result with its own arguments. */
dlsym_function *dlsym_route(void *handle, const char *name, const void *caller);

#endif
