#ifndef PRELOAD_OUTPUT_MACHINE_H
#define PRELOAD_OUTPUT_MACHINE_H

/* Measures what the process and its machine are doing, for the reports. Writer thread only. */

#include "report/format/frame.h"

/* `own_bytes` are addresses that glprof has set aside, and the program would not have. */
struct memory machine_sample_memory(int64_t gpu_bytes, size_t own_bytes);

/* The counters at the last sample. All zero at first. */
struct machine_watch {
	uint64_t ran_ns, waited_ns, busy_ticks, stolen_ticks;
};

/* What has happened since the last call. */
struct contention machine_sample_contention(struct machine_watch *watch);

#endif
