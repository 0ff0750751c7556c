#ifndef REPORT_WHY_ARMS_H
#define REPORT_WHY_ARMS_H

/* The ways in which `glprof why` alters a frame, and what it learns of a program on the way. */

#include <string.h>

#include "util/common.h"
#include "util/hash.h"

enum arm {
	ARM_WATCH, /* recorded as by `glprof run` */
	ARM_UNCHANGED,
	ARM_CONTROL, /* the same again */
	ARM_NO_PIXELS,
	ARM_NO_GEOMETRY, /* and no pixels */
	ARM_NO_DRAWS,    /* and no pixels */
	ARM_NO_DISPATCHES,
	ARM_ITEMS,
	ARM_PASSES,
	ARM_PICTURE,
	ARM_COUNT
};

/* The arms of a round that alters whole frames. Only a program that dispatches gets the last. */
static const enum arm frame_arms[] = {ARM_UNCHANGED,   ARM_CONTROL,  ARM_NO_PIXELS,
                                      ARM_NO_GEOMETRY, ARM_NO_DRAWS, ARM_NO_DISPATCHES};

static inline bool arm_alters(enum arm arm) {
	return arm != ARM_WATCH && arm != ARM_UNCHANGED && arm != ARM_CONTROL;
}

enum fact {
	FACT_DISPATCHES = 1,
	FACT_OBSERVED_DRAWS = 2, /* some were left alone, since the program reads what they do */
	FACT_READS_BACK = 4,
	FACT_DEDUCTED_CALLS = 8,  /* which may store, and so were timed in place of being left out */
	FACT_HIDDEN_DRAWS = 16,   /* some could not be left out, only hidden */
	FACT_UNHIDDEN_DRAWS = 32, /* some could not even be hidden */
	FACT_OTHER_THREADS = 64,  /* draw too, and are not altered */
	FACT_STORING_DRAWS = 128, /* were left alone in trials of the whole frame */
	FACT_KEPT_TARGETS = 256,  /* some are drawn into only now and then, and were left alone */
};
enum { FACT_COUNT = 9 };
#define SPARING_FACTS \
	(FACT_OBSERVED_DRAWS | FACT_UNHIDDEN_DRAWS | FACT_OTHER_THREADS | FACT_STORING_DRAWS | \
	 FACT_KEPT_TARGETS)

/* Stands for the name of a program or a target. */
static inline uint64_t trial_key(const char *name) {
	return name != NULL ? XXH3_64bits(name, strlen(name)) : 0;
}

/* Each is left out of a third of the trials. As that follows from its key, the command need not
 * know it beforehand. */
static inline bool trial_leaves_out(uint64_t seed, uint64_t key) {
	return key != 0 && XXH3_64bits_withSeed(&key, sizeof(key), seed) % 3 == 0;
}

#endif
