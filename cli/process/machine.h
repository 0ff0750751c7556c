#ifndef CLI_PROCESS_MACHINE_H
#define CLI_PROCESS_MACHINE_H

/* The machine's state while a program runs: load, clocks, heat and throttling. */

#include <jansson.h>

#include "cli/process/nvidia.h"
#include "cli/process/proc.h"
#include "report/format/machine.h"

enum throttle {
	THROTTLE_CPU_HEAT,
	THROTTLE_CPU_QUOTA,
	THROTTLE_GPU_HEAT,
	THROTTLE_GPU_POWER,
	THROTTLE_COUNT
};

/* All zero is ready. */
struct machine {
	int64_t due_ns;
	double sums[MACHINE_FIGURES], samples[MACHINE_FIGURES];
	double counters[THROTTLE_GPU_HEAT]; /* the kernel's, as last read */
	unsigned throttles;                 /* a bit for each that was seen */
	char card[32];                      /* the program's GPU in /sys/class/drm, or "" */
	struct nvidia *nvidia;              /* the same, or NULL */
};

/* Takes a sample; the next is wanted at `due_ns`. `program` shows which GPU is in use. */
void machine_watch(struct machine *machine, const struct pid_list *program);

/* For `run.machine`. */
json_t *machine_state(const struct machine *machine);

#endif
