#ifndef CLI_PROCESS_NVIDIA_H
#define CLI_PROCESS_NVIDIA_H

/* An NVIDIA GPU's state, from the driver's management library. */

#include <stdbool.h>

struct gpu_state {
	double mhz, celsius; /* NAN if they are not known */
	bool is_hot, lacks_power;
};

struct nvidia;

/* The GPU behind /dev/nvidia<minor>, or NULL. It stays open for as long as we run. */
struct nvidia *nvidia_open(unsigned minor);
struct gpu_state nvidia_read(struct nvidia *gpu);

#endif
