#ifndef GL_GPU_CLOCK_H
#define GL_GPU_CLOCK_H

#include "gl/api.h"

/* Maps the timestamps of one context, which may be narrow and may drift, to the CPU clock. */
struct gpu_clock {
	const struct gl_api *gl;
	uint64_t mask;
	uint64_t gpu_ns; /* a moment on both clocks */
	int64_t cpu_ns;
	double pace;  /* GPU time in a unit of the stamps; 1 unless the clock is faked */
	double drift; /* CPU time that passes in a unit of GPU time, less one */
	bool known;
	int64_t least_late_ns; /* where it cannot be read: of the stamps since the reference */
};

void gpu_clock_init(struct gpu_clock *clock, const struct gl_api *gl);

/* After a disjoint event, when the last reading no longer holds. */
static inline void gpu_clock_forget(struct gpu_clock *clock) {
	clock->known = false;
}

/* Reads the GPU's clock if the last reading is old. Does not wait for the GPU. */
void gpu_clock_refresh(struct gpu_clock *clock, int64_t now);

/* The CPU time of a stamp that was issued at `issued_ns`; never before that. */
int64_t gpu_clock_to_cpu(struct gpu_clock *clock, uint64_t stamp, int64_t issued_ns);

/* The time between two stamps, or -1 if the clock ran backwards. */
int64_t gpu_clock_between(const struct gpu_clock *clock, uint64_t begin, uint64_t end);

#endif
