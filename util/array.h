#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include "util/memory.h"

/* A growable array; all zero is empty. Unlike utarray it reports a failed allocation to its
 * caller, which a guest in another process needs. */
#define ARRAY(type) NAMED_ARRAY(, type)
#define NAMED_ARRAY(name, type) \
	struct name { \
		type *items; \
		size_t count, capacity; \
	}

/* Grows the block that `items` points at. On failure, nothing changes. */
bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define array_reserve(array, wanted) \
	((wanted) <= (array)->capacity || \
	 array_grow(&(array)->items, &(array)->capacity, (wanted), sizeof(*(array)->items)))

/* Returns a new, uninitialised last item, or NULL when memory is short. */
#define array_push(array) \
	(array_reserve(array, (array)->count + 1) ? &(array)->items[(array)->count++] : NULL)

/* Returns false when memory is short. */
#define array_append(array, item) \
	(array_reserve(array, (array)->count + 1) && ((array)->items[(array)->count++] = (item), true))

/* For the command, where it cannot fail. */
#define array_add(array, item) ((void)array_append(array, item))

#define array_sort(array, compare) \
	sort_items((array)->items, (array)->count, sizeof(*(array)->items), compare)

/* qsort(), for items that are often in order already. */
static inline void sort_items(void *items, size_t count, size_t size,
                              int (*compare)(const void *, const void *)) {
	for (size_t i = 1; i < count; i++) {
		if (compare((char *)items + (i - 1) * size, (char *)items + i * size) > 0) {
			qsort(items, count, size, compare);
			return;
		}
	}
}

/* In an array that is sorted so. NULL if it is not there. */
#define array_find(array, key, compare) \
	((array)->count > 0 \
	     ? bsearch(key, (array)->items, (array)->count, sizeof(*(array)->items), compare) \
	     : NULL)

#define ARRAY_EACH(item, array) \
	for (__typeof__(*(array)->items) *(item) = (array)->items; \
	     (item) != NULL && (item) < (array)->items + (array)->count; (item)++)

#define array_finish(array) (free((array)->items), memset((array), 0, sizeof(*(array))))

#endif
