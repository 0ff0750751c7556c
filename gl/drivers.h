#ifndef GL_DRIVERS_H
#define GL_DRIVERS_H

/* What particular drivers do with timestamps, where that is not what the specification suggests. */

#include "util/common.h"

enum driver_trait {
	TRAIT_SOFTWARE = 1 << 0,
	TRAIT_COMPUTE_APART = 1 << 1,
	TRAIT_LATE_BARRIERS = 1 << 2,
	TRAIT_TILER = 1 << 3,
	TRAIT_POLL_BLOCKS = 1 << 4,
	TRAIT_NO_CLOCK = 1 << 5,
};

enum { DRIVER_TRAIT_COUNT = 6 };

/* For each bit, what the driver does, and what glprof does about it. */
extern const char *const driver_trait_texts[DRIVER_TRAIT_COUNT];

/* From GL_RENDERER and GL_VENDOR. */
unsigned driver_traits_of(const char *renderer, const char *vendor);

#endif
