#ifndef PRELOAD_BASE_USAGE_H
#define PRELOAD_BASE_USAGE_H

/* Owns each thread's last reading of its CPU clocks. */

#include "report/format/frame.h"

/* What the calling thread and its process have done in the frame that took `frame_ns` and ends now.
 * Frames too short to be worth three system calls get NO_TIME. */
struct usage usage_of_frame(int64_t frame_ns, int64_t now);

/* How long the calling thread has waited for a core so far. */
int64_t usage_queue_wait_ns(void);

/* After a pause that is no part of any frame. */
void usage_restart(void);

#endif
