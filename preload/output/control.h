#ifndef PRELOAD_OUTPUT_CONTROL_H
#define PRELOAD_OUTPUT_CONTROL_H

#include "preload/base/threads.h"
#include "preload/output/captures.h"

/* Answers `glprof ctl`, on the writer thread. The caller owns `listener`, which is opened here.
 * `before_seal` is called before the reports are ended for good. */
void control_serve(struct checked_fd *listener, struct captures *captures,
                   void (*before_seal)(void *data), void *data);

#endif
