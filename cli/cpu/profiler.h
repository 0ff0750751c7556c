#ifndef CLI_CPU_PROFILER_H
#define CLI_CPU_PROFILER_H

/* `--cpu` for one launch: samples while the program runs, and then adds the stacks to its reports.
 */

#include "cli/cpu/sampler.h"
#include "cli/process/launch.h"

/* Makes the launch sample. NULL when memory is short. */
struct cpu_sampler *profiler_start(struct launch *launch);

/* After each run. Says what goes wrong, and returns false if a report could not be given its
 * stacks. */
bool profiler_store(struct cpu_sampler *sampler, struct launch *launch);

#endif
