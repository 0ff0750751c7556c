#ifndef PRELOAD_HANDLERS_H
#define PRELOAD_HANDLERS_H

/* Everything that the clauses of hooks.list may name. */

#include <GL/gl.h>

#include "preload/guest.h"
#include "preload/hook.h"
#include "preload/link/lookup.h"
#include "preload/track/groups.h"
#include "preload/track/programs.h"
#include "preload/track/resources.h"
#include "preload/track/targets.h"
#include "preload/window/current.h"
#include "preload/window/lifetime.h"

/* Bytes from which the driver may start on a buffer upload at once, ahead of our stamp. */
#define LARGE_UPLOAD (64 << 10)

typedef unsigned long xid;

static inline int64_t work_sum(const GLsizei *counts, GLsizei draws) {
	int64_t sum = 0;
	for (GLsizei i = 0; counts != NULL && i < draws; i++) {
		sum += counts[i];
	}
	return sum;
}

#endif
