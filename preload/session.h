#ifndef PRELOAD_SESSION_H
#define PRELOAD_SESSION_H

/* All that one process records. It comes into being when the program first uses GL. The child
 * of a fork drops it untouched, locks and all, and starts its own if it uses GL too. */

#include "preload/log.h"
#include "preload/output/captures.h"
#include "preload/output/writer.h"
#include "preload/process.h"
#include "preload/track/names.h"
#include "preload/window/registry.h"

struct session {
	const struct process *process;
	struct registry registry;
	struct names names;
	struct captures captures;
	struct writer writer;
	_Atomic int64_t gpu_bytes;
};

/* NULL if there is none yet. */
struct session *session_get(void);

/* NULL if this process is not to be recorded, or is past its end. */
struct session *session_start(void);

#endif
