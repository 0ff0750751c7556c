#ifndef CLI_DOCTOR_TIMER_CHECK_H
#define CLI_DOCTOR_TIMER_CHECK_H

/* For doctor: gives libepoxy's current context to the code that measures real programs. */

#include "cli/scenes/load.h"
#include "gl/recorder.h"

struct timer_result {
	int64_t measured_ns, wall_ns; /* medians */
	int64_t floor_ns;
	enum timing timing;
	int64_t queued_ns; /* a frame: for which our threads waited for a core */
};

void timer_check_load_api(struct gl_api *gl);

/* Times a load both ways. Returns NULL, or why that failed. */
const char *timer_check_run(const struct gl_api *gl, const struct recorder_options *options,
                            const struct load *load, bool with_barrier,
                            struct timer_result *result);

/* Returns TRAIT_POLL_BLOCKS and TRAIT_NO_CLOCK if those calls wait for a queued draw. */
unsigned timer_check_find_waits(const struct gl_api *gl, const struct load *load);

#endif
