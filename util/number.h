#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

/* Arithmetic for the library, which does not link libm. */

static inline double least(double a, double b) {
	return a < b ? a : b;
}

static inline double most(double a, double b) {
	return a > b ? a : b;
}

static inline double clamp(double value, double low, double high) {
	return least(most(value, low), high);
}

/* One instruction, since the build sets -fno-math-errno. */
static inline double square_root(double value) {
	return __builtin_sqrt(value);
}

#endif
