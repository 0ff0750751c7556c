/* The process's id. A program must get the true one, but for a seed. */

#include <unistd.h>

#include "preload/replay/callers.h"
#include "preload/replay/seeds.h"

/* Above the kernel's limit, so that it is nobody's. */
#define FIXED_PID 4194321
#define SAME_EXPRESSION_BYTES 128
#define CONSTANT_BYTES 16
#define MIXING_BYTES 10

static bool follows_closely(const void *site, const void *earlier) {
	return (uintptr_t)site - (uintptr_t)earlier <= SAME_EXPRESSION_BYTES;
}

/* Whether the code there begins by mixing registers: by xor, a product, a shift, or a sum with the
 * call's result. Nobody does that to an id that is meant to name a process. */
static bool mixes_result(const uint8_t *code) {
	bool mixes = false;
#if defined(__x86_64__) || defined(__i386__)
	enum {
		ADD = 0x01,
		XOR = 0x31,
		TIMES = 0xaf,
		TIMES_WORD = 0x69,
		TIMES_BYTE = 0x6b,
		SHIFT = 0xc1
	};
	enum { STORE = 0x89, LOAD = 0x8b }; /* after which the register may hold something else */
	for (const uint8_t *at = code; at < code + MIXING_BYTES && *at != STORE && *at != LOAD; at++) {
		unsigned first = at[1] & 7; /* the result is in register 0 */
		unsigned second = at[1] >> 3 & 7;
		bool is_of_result = *at == TIMES_WORD || *at == TIMES_BYTE || *at == SHIFT;
		mixes |= at[1] >> 6 == 3 &&
		         (((*at == XOR || *at == TIMES) && first != second) ||
		          (*at == ADD && (first == 0) != (second == 0)) || (is_of_result && first == 0));
	}
#else
	(void)code;
#endif
	return mixes;
}

/* A seed is an id that is mixed right after the time was read, or asked for right before srand().
 */
EXPORT pid_t getpid(void) {
	bool is_seed = follows_closely(CALLER, self.clock_site) && mixes_result(CALLER);
	self.clock_site = NULL;
	self.pid_site = is_seed ? NULL : CALLER;
	return is_seed && is_fixed_for(CALLER) ? FIXED_PID : NEXT(getpid)();
}

/* A constant is small, or stands in the code just before the call. */
static bool may_hold_pid(const void *caller, uint32_t seed) {
	return follows_closely(caller, self.pid_site) &&
	       (seed > INT8_MAX || seed == (uint32_t)NEXT(getpid)()) &&
	       memmem((const char *)caller - CONSTANT_BYTES, CONSTANT_BYTES, &seed, sizeof(seed)) ==
	           NULL;
}

#define SEED_WRAPPER(name, type) \
	EXPORT void name(type seed) { \
		bool holds_pid = may_hold_pid(CALLER, (uint32_t)seed) && is_fixed_for(CALLER); \
		self.pid_site = NULL; \
		NEXT(name)(holds_pid ? (type)seeds_next() : seed); \
	}
SEED_WRAPPER(srand, unsigned)
SEED_WRAPPER(srandom, unsigned)
SEED_WRAPPER(srand48, long)
