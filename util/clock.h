#ifndef UTIL_CLOCK_H
#define UTIL_CLOCK_H

#include <time.h>

#include "util/common.h"

static inline int64_t clock_read(clockid_t clock) {
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static inline int64_t clock_now(void) {
	return clock_read(CLOCK_MONOTONIC);
}

/* The cheapest rising counter. Its unit is unknown, so only ratios mean anything. */
static inline int64_t clock_ticks(void) {
#if defined(__x86_64__) || defined(__i386__)
	return (int64_t)__builtin_ia32_rdtsc();
#else
	return clock_now();
#endif
}

static inline struct timespec clock_timespec(int64_t ns) {
	return (struct timespec){.tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S)};
}

static inline void clock_sleep(int64_t ns) {
	struct timespec time = clock_timespec(ns);
	nanosleep(&time, NULL);
}

#endif
