#ifndef CLI_CPU_PROFILER_H
#define CLI_CPU_PROFILER_H

/* `--cpu` for one run: samples while the program runs, and then adds the stacks to its reports. */

#include "cli/cpu/sampler.h"
#include "cli/process/supervisor.h"

struct profiler {
	struct cpu_sampler sampler;
	struct buffer stacks, lookups; /* paths */
};

/* Sets the supervisor's hooks and variables. */
struct profiler *profiler_start(struct supervisor *supervisor);

/* After the run; frees it. Says what goes wrong, and returns false if a report could not be given
 * its stacks. */
bool profiler_finish(struct profiler *profiler, const struct supervisor *supervisor);

#endif
