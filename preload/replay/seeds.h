#ifndef PRELOAD_REPLAY_SEEDS_H
#define PRELOAD_REPLAY_SEEDS_H

/* Where a program's seeds come from. Each thread has a sequence of its own. */

#include "util/common.h"

uint64_t seeds_next(void);
void seeds_fill(void *bytes, size_t size);

#endif
