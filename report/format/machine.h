#ifndef REPORT_FORMAT_MACHINE_H
#define REPORT_FORMAT_MACHINE_H

/* The keys of `run.machine`, which the command adds to a report. */

enum machine_figure {
	MACHINE_LOAD,
	MACHINE_CPU_MHZ,
	MACHINE_CPU_CELSIUS,
	MACHINE_GPU_MHZ,
	MACHINE_GPU_CELSIUS,
	MACHINE_THROTTLED,
	MACHINE_FIGURES
};

#define MACHINE_KEYS \
	{ "load", "cpuMhz", "cpuCelsius", "gpuMhz", "gpuCelsius", "throttledShare" }
#define PROCESSOR_KEY "processor"
#define THROTTLED_BY_KEY "throttledBy"

#endif
