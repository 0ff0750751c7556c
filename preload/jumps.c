/* Our longjmp functions. A debug callback or a signal's handler can leave a hook by one, and the
 * thread's later calls would then seem to come from within that hook. */

#include "preload/jumps.h"

#include <dlfcn.h>

#include "preload/link/loader.h"
#include "preload/window/thread.h"

typedef void jump_function(void *target, int value);

#define EACH_JUMP(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)

/* The headers turn some of these names into others, so only the assembler gets to see them. */
#define DEFINE(name) \
	static jump_function *next##name; \
	__attribute__((visibility("default"))) jump_function wrap##name __asm__(#name); \
	EARLY void wrap##name(void *target, int value) { \
		if (next##name == NULL) { \
			jumps_prepare(); \
		} \
		thread_note_unwinding(); \
		next##name(target, value); \
	}
EACH_JUMP(DEFINE)

void jumps_prepare(void) {
#define FIND(name) next##name = (jump_function *)loader_symbol(RTLD_NEXT, #name);
	EACH_JUMP(FIND)
}
