#ifndef PRELOAD_REPLAY_NEXT_H
#define PRELOAD_REPLAY_NEXT_H

/* The functions behind this library's wrappers. */

#include "preload/link/loader.h"

#define EXPORT __attribute__((visibility("default")))

/* The function that a call would reach without this library, or NULL. Its library then stays
 * loaded. */
void *next_function(void **cache, const char *name);

#define NEXT_AS(type, name) \
	({ \
		static void *cache; \
		(type *)next_function(&cache, name); /* NOLINT(bugprone-macro-parentheses) */ \
	})
#define NEXT(function) NEXT_AS(__typeof__(function), #function)

/* Whatever the program's clock says. */
int64_t real_now(void);
void real_sleep(int64_t ns);
pid_t real_thread_id(void);

#endif
