#ifndef PRELOAD_OUTPUT_CONTROL_H
#define PRELOAD_OUTPUT_CONTROL_H

#include "preload/output/threads.h"

struct session;

/* Answers `glprof ctl`, on the writer thread. Opens `listener` where needed. */
void control_serve(struct checked_fd *listener, struct session *session);

#endif
