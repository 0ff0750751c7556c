#ifndef UTIL_SIPHASH_H
#define UTIL_SIPHASH_H

/* SipHash-2-4 (Aumasson and Bernstein, 2012): a hash that says nothing about its input to anyone
 * who lacks the key. The library cannot link one, since it needs libc alone. */

#include "util/common.h"

uint64_t siphash(const uint64_t key[2], const void *bytes, size_t size);

#endif
