#ifndef PRELOAD_LINK_REDIRECT_H
#define PRELOAD_LINK_REDIRECT_H

/* Sends other modules' calls of one of libc's functions to one of ours, through their GOTs. This is
 * for functions that the library must not export. Safe from any thread. */

#include <stdatomic.h>

#include "preload/link/got.h"

/* Set the first two members and `list.only`, and zero the rest. */
struct redirect {
	void *to;
	/* Also take a slot that is still to be bound, and so may stand for an older version. */
	bool takes_lazy;
	void *_Atomic from; /* is set before any call is sent */
	struct got_list list;
	atomic_flag busy;
};

/* Takes the slots that it can. If there are new ones, waits for another thread's dlopen(). */
void redirect_apply(struct redirect *redirect);

#endif
