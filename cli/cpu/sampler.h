#ifndef CLI_CPU_SAMPLER_H
#define CLI_CPU_SAMPLER_H

/* Samples the stacks of the profiled processes among our descendants. The samples wait in
 * temporary files until they go into the reports. */

#include <stdio.h>
#include <sys/resource.h>

#include "cli/cpu/calls.h"
#include "cli/cpu/threads.h"

/* In a spool, with its time on CLOCK_MONOTONIC. */
struct spooled_sample {
	struct cpu_sample sample;
	bool asleep;
};

struct sampled_process {
	struct image image;
	struct call_tree tree;
	pid_t inner_pid; /* in its own namespace, as its report has it */
	struct thread_list threads;
	ARRAY(struct sleeping_place) sleeping_places;
	FILE *spool;
	int64_t first_ns, refreshed_ns;
	bool gone;
};

/* All zero but for `lookups` is ready. */
struct cpu_sampler {
	const char *lookups; /* see entries.h */
	ARRAY(struct sampled_process *) processes;
	int64_t last_ns, searched_ns;
	unsigned short random[3];
	int refusal;              /* the errno with which the system has denied us, or 0 */
	struct rlimit file_limit; /* as it was, while it is raised */
	struct snapshot snapshot;
};

/* Takes one sample of every thread, and returns when the next is due. */
int64_t cpu_sampler_tick(struct cpu_sampler *sampler);

/* Forgets all processes; it may be used again. */
void cpu_sampler_finish(struct cpu_sampler *sampler);

#endif
