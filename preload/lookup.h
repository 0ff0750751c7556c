#ifndef PRELOAD_LOOKUP_H
#define PRELOAD_LOOKUP_H

/* Answers the program's lookups of GL functions with our thunks. Owns no state. */

#include "preload/link/loader.h"

/* What to give the program for a lookup of `name` that found `found`. */
gl_function lookup_wrap(const char *name, gl_function found);

/* When the library is loaded. */
void lookup_start(void);

/* Called by our dlsym and dlvsym, which then jump to the result with their own arguments. */
typedef void *dlvsym_function(void *handle, const char *name, const char *version);
dlsym_function *dlsym_route(void *handle, const char *name, const void *unused, const void *caller);
dlvsym_function *dlvsym_route(void *handle, const char *name, const char *version,
                              const void *caller);

#endif
