#include "cli/process/nvidia.h"

#include <dlfcn.h>
#include <math.h>
#include <stddef.h>

/* From nvml.h. */
#define GRAPHICS_CLOCK 0
#define DIE_SENSOR 0
#define POWER_CAP 0x4ULL
#define HARDWARE_SLOWDOWN 0x8ULL
#define THERMAL_SLOWDOWNS 0x60ULL
#define POWER_BRAKE 0x80ULL

/* A busy GPU is often at its power cap, and a heavier build sooner. That is no fault of the machine
 * while the clock stays above this part of its highest. */
#define USUAL_CAPPED_CLOCK 0.6

typedef int figure_function(struct nvidia *gpu, int which, unsigned *value);

static struct {
	bool was_tried;
	int (*handle_at)(unsigned index, struct nvidia **gpu);
	int (*minor_of)(struct nvidia *gpu, unsigned *minor);
	int (*reasons_of)(struct nvidia *gpu, unsigned long long *reasons);
	figure_function *clock_of, *highest_clock_of, *heat_of;
} nvml;

static void load(void) {
	void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
	int (*init)(void) = library != NULL ? dlsym(library, "nvmlInit_v2") : NULL;
	nvml.was_tried = true;
	if (init != NULL && init() == 0) {
		nvml.handle_at = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
		nvml.minor_of = dlsym(library, "nvmlDeviceGetMinorNumber");
		nvml.reasons_of = dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
		nvml.clock_of = dlsym(library, "nvmlDeviceGetClockInfo");
		nvml.highest_clock_of = dlsym(library, "nvmlDeviceGetMaxClockInfo");
		nvml.heat_of = dlsym(library, "nvmlDeviceGetTemperature");
	}
}

struct nvidia *nvidia_open(unsigned minor) {
	struct nvidia *gpu;
	if (!nvml.was_tried) {
		load();
	}
	for (unsigned index = 0, own;
	     nvml.handle_at != NULL && nvml.minor_of != NULL && nvml.handle_at(index, &gpu) == 0;
	     index++) {
		if (nvml.minor_of(gpu, &own) == 0 && own == minor) {
			return gpu;
		}
	}
	return NULL;
}

static double figure_of(struct nvidia *gpu, figure_function *function, int which) {
	unsigned value;
	return function != NULL && function(gpu, which, &value) == 0 ? (double)value : NAN;
}

struct gpu_state nvidia_read(struct nvidia *gpu) {
	unsigned long long reasons = 0;
	double mhz = figure_of(gpu, nvml.clock_of, GRAPHICS_CLOCK);
	if (nvml.reasons_of != NULL) {
		nvml.reasons_of(gpu, &reasons);
	}
	bool is_starved =
	    reasons & POWER_CAP &&
	    mhz < USUAL_CAPPED_CLOCK * figure_of(gpu, nvml.highest_clock_of, GRAPHICS_CLOCK);
	return (struct gpu_state){mhz, figure_of(gpu, nvml.heat_of, DIE_SENSOR),
	                          reasons & THERMAL_SLOWDOWNS ||
	                              (reasons & HARDWARE_SLOWDOWN && !(reasons & POWER_BRAKE)),
	                          reasons & POWER_BRAKE || is_starved};
}
