#ifndef UTIL_COMMON_H
#define UTIL_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ORDER(a, b) (((a) > (b)) - ((a) < (b))) /* for qsort() and bsearch() */
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t min64(int64_t a, int64_t b) {
	return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
	return a > b ? a : b;
}

/* Sorts a handful of values, and returns the middle one (of two, the lower). */
static inline int64_t small_median(int64_t *values, size_t count) {
	for (size_t i = 1; i < count; i++) {
		for (size_t j = i; j > 0 && values[j] < values[j - 1]; j--) {
			int64_t swapped = values[j];
			values[j] = values[j - 1];
			values[j - 1] = swapped;
		}
	}
	return count > 0 ? values[(count - 1) / 2] : 0;
}

static inline int64_t round_to(int64_t value, int64_t step) {
	return (value + step / 2) / step * step;
}

static inline double to_ms(int64_t ns) {
	return (double)ns / 1e6;
}

#endif
