#include "preload/replay/seeds.h"

#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/replay/callers.h"

#define MOST_ENTROPY 256

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t seeds_next(void) {
	uint64_t bits = (self.random += UINT64_C(0x9e3779b97f4a7c15)) + replay_settings()->seed;
	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

void seeds_fill(void *bytes, size_t size) {
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		memcpy((char *)bytes + at, &(uint64_t){seeds_next()},
		       (size_t)min64(sizeof(uint64_t), (int64_t)(size - at)));
	}
}

EXPORT ssize_t getrandom(void *bytes, size_t size, unsigned flags) {
	if (!is_fixed_for(CALLER)) {
		return NEXT(syscall)(SYS_getrandom, bytes, size, flags);
	}
	seeds_fill(bytes, size);
	return (ssize_t)size;
}

EXPORT int getentropy(void *bytes, size_t size) {
	if (size > MOST_ENTROPY || !is_fixed_for(CALLER)) {
		return NEXT(getentropy)(bytes, size);
	}
	seeds_fill(bytes, size);
	return 0;
}

EXPORT uint32_t arc4random(void) {
	return is_fixed_for(CALLER) ? (uint32_t)seeds_next() : NEXT(arc4random)();
}

EXPORT uint32_t arc4random_uniform(uint32_t limit) {
	return limit > 0 && is_fixed_for(CALLER) ? (uint32_t)(seeds_next() % limit)
	                                         : NEXT(arc4random_uniform)(limit);
}

EXPORT void arc4random_buf(void *bytes, size_t size) {
	(is_fixed_for(CALLER) ? seeds_fill : NEXT(arc4random_buf))(bytes, size);
}

/* libstdc++'s std::random_device asks the processor itself. */
#define RANDOM_DEVICE_VALUE "_ZNSt13random_device9_M_getvalEv"
unsigned random_device_value(void *device) __asm__(RANDOM_DEVICE_VALUE);
EXPORT unsigned random_device_value(void *device) {
	return is_fixed_for(CALLER)
	           ? (unsigned)seeds_next()
	           : NEXT_AS(__typeof__(random_device_value), RANDOM_DEVICE_VALUE)(device);
}
