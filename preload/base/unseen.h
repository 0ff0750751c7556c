#ifndef PRELOAD_BASE_UNSEEN_H
#define PRELOAD_BASE_UNSEEN_H

/* Owns the caveats (see report/format/frame.h) that hold for the whole process: the work that
 * glprof knows it has missed. Safe from any thread. */

#include "report/format/frame.h"

void unseen_note(enum caveat caveat);
unsigned unseen_caveats(void);

#endif
