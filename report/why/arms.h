#ifndef REPORT_WHY_ARMS_H
#define REPORT_WHY_ARMS_H

/* The ways in which `glprof why` alters a frame, and what it learns of a program on the way. */

#include <string.h>

#include "report/format/frame.h"
#include "util/hash.h"
#include "util/text.h"

enum arm {
	ARM_WATCH, /* recorded as by `glprof run` */
	ARM_PICTURE,

	/* These find the limit. */
	ARM_UNCHANGED, /* glprof stands aside */
	ARM_CONTROL,   /* does all that the others do to each call, but takes nothing away */
	ARM_NO_PIXELS,
	ARM_NO_GEOMETRY, /* and no pixels */
	ARM_NO_DRAWS,    /* and no pixels, dispatches or copies */
	ARM_NO_DISPATCHES,
	ARM_NO_COPIES,
	ARM_DELAYED, /* as ARM_NO_DRAWS, but each frame is held up for a while */

	/* These leave out the calls of some selectors. */
	ARM_ITEMS,
	ARM_PASSES,
	ARM_NO_SHADOWS, /* and the other draws no longer look any up */

	/* These do what a setting would. Each has a control of its own. */
	ARM_HALF_SIZE,
	ARM_ONE_SAMPLE,
	ARM_BILINEAR,
	ARM_KEPT_HEAP,
	ARM_COUNT
};

enum fact {
	FACT_OBSERVED_DRAWS = 1, /* some were left alone, since the program reads what they do */
	FACT_READS_BACK = 2,
	FACT_DEDUCTED_CALLS = 4,  /* which may store, and so were timed in place of being left out */
	FACT_HIDDEN_DRAWS = 8,    /* some could not be left out, only hidden */
	FACT_UNHIDDEN_DRAWS = 16, /* some could not even be hidden */
	FACT_STORING_DRAWS = 32,  /* were left alone in trials of the whole frame */
	FACT_KEPT_TARGETS = 64,   /* some are drawn into only now and then, and were left alone */
	FACT_DISPATCHES = 128,
	FACT_COPIES = 256,
	FACT_OTHER_THREADS = 512, /* draw too */
	FACT_DEPTH_TEST = 1024,
	FACT_APPLIED = 2048, /* the setting that was tried had something to act on */
};
#define SPARING_FACTS \
	(FACT_OBSERVED_DRAWS | FACT_UNHIDDEN_DRAWS | FACT_STORING_DRAWS | FACT_KEPT_TARGETS)

/* Picks the calls that have certain names. It is the same in both word sizes. */
#define MOST_SELECTORS 24
static const enum key selector_keys[] = {KEY_PROGRAM, KEY_TEXTURE, KEY_SITE, KEY_TARGET};
struct selector {
	uint64_t digests[LENGTH(selector_keys)]; /* 0 fits any name */
};

/* `mask` has a bit for each of the keys that must fit. */
static inline struct selector selector_of(const char *const keys[KEY_COUNT], unsigned mask) {
	struct selector selector = {0};
	for (size_t i = 0; i < LENGTH(selector_keys); i++) {
		if (mask & 1U << selector_keys[i]) {
			const char *name = or_empty(keys[selector_keys[i]]);
			selector.digests[i] = XXH3_64bits(name, strlen(name)) | 1;
		}
	}
	return selector;
}

/* `call` has all keys. */
static inline bool selector_picks(const struct selector *selector, const struct selector *call) {
	bool picks = true;
	for (size_t i = 0; picks && i < LENGTH(selector_keys); i++) {
		picks = selector->digests[i] == 0 || selector->digests[i] == call->digests[i];
	}
	return picks;
}

static inline uint64_t selector_id(struct selector selector) {
	return XXH3_64bits(&selector, sizeof(selector));
}

/* Whether a target changes its size with the window: it has the window's shape, but for rounding.
 * A square one says too little, since shadow maps are square. */
static inline bool follows_window(int64_t width, int64_t height, int64_t window_width,
                                  int64_t window_height) {
	return window_width == window_height || width == height
	           ? width == window_width && height == window_height
	           : llabs(width * window_height - height * window_width) <=
	                 max64(window_width, window_height);
}

#endif
