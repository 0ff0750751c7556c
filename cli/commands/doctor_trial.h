#ifndef CLI_COMMANDS_DOCTOR_TRIAL_H
#define CLI_COMMANDS_DOCTOR_TRIAL_H

/* For doctor: hands the current context, through libepoxy, to the code that measures real programs.
 */

#include "gl/recorder.h"
#include "scenes/load.h"

struct trial_result {
	int64_t measured_ns, wall_ns; /* medians */
	int64_t floor_ns;
	enum timing timing;
};

void trial_load_api(struct gl_api *gl);

/* Times a load both ways. Returns NULL, or why that failed. */
const char *trial_run(const struct gl_api *gl, const struct recorder_options *options,
                      const struct load *load, struct trial_result *result);

#endif
