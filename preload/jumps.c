/* Our longjmp functions. A debug callback or a signal's handler can leave a hook by one, and the
 * thread's later calls would then seem to come from within that hook. */

#include <dlfcn.h>
#include <setjmp.h>

#include "preload/link/loader.h"
#include "preload/window/thread.h"
#include "preload/wrappers.h"

typedef void jump_function(void *target, int value);

#define EACH_JUMP(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)

/* glibc keeps the stack pointer in one word of a jmp_buf, mixed with a secret. On x86 that lies in
 * the thread's control block; elsewhere a jmp_buf of our own gives it away. */
static uintptr_t stack_of(const uintptr_t *target) {
	uintptr_t secret;
#if defined(__x86_64__)
	__asm__("mov %%fs:0x30, %0" : "=r"(secret));
	return (target[6] >> 17 | target[6] << 47) ^ secret;
#elif defined(__i386__)
	__asm__("mov %%gs:0x18, %0" : "=r"(secret));
	return (target[4] >> 9 | target[4] << 23) ^ secret;
#else
	jmp_buf own;
	(void)_setjmp(own);
	__asm__ volatile("mov %0, sp" : "=r"(secret));
	return target[13] ^ own->__jmpbuf[13] ^ secret;
#endif
}

/* The headers turn some of these names into others, so only the assembler gets to see them. */
#define DEFINE(name) \
	static jump_function *next##name; \
	EXPORT jump_function wrap##name __asm__(#name); \
	EARLY void wrap##name(void *target, int value) { \
		if (next##name == NULL) { \
			jumps_prepare(); \
		} \
		if (thread.in_hook && stack_of(target) > thread.hook_depth) { \
			thread_note_unwinding(); \
		} \
		next##name(target, value); \
	}
EACH_JUMP(DEFINE)

void jumps_prepare(void) {
#define FIND(name) next##name = (jump_function *)loader_symbol(RTLD_NEXT, #name);
	EACH_JUMP(FIND)
}
