#ifndef UTIL_HASH_H
#define UTIL_HASH_H

/* xxHash and uthash, set up to need no library and never to end the process. After
 * HASH_ADD, `item->hh.tbl == NULL` means that memory was short. */

#include "util/memory.h"

#define XXH_INLINE_ALL
#ifdef __clang_analyzer__
#undef XXH_INLINE_ALL
#endif
#include <xxhash.h>

#define HASH_NONFATAL_OOM 1
#define uthash_nonfatal_oom(item) memory_checked(NULL)
#define HASH_FUNCTION(key, size, result) ((result) = (unsigned)XXH3_64bits(key, size))
#include <uthash.h>

/* Empties a table and passes each of its items to `release`. */
#define HASH_RELEASE(head, release) \
	do { \
		__typeof__(head) next_item = (head); \
		HASH_CLEAR(hh, head); \
		while (next_item != NULL) { \
			__typeof__(head) this_item = next_item; \
			next_item = this_item->hh.next; \
			release(this_item); \
		} \
	} while (0)

/* SipHash-2-4 (Aumasson and Bernstein, 2012): a hash that says nothing about its input to anyone
 * who lacks the key. The library cannot link one, since it needs libc alone. */
uint64_t siphash(const uint64_t key[2], const void *bytes, size_t size);

#endif
