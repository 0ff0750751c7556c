#ifndef GL_OPTIONS_H
#define GL_OPTIONS_H

#include "util/common.h"

#define MAX_LATENCY 256
#define CLOSE_LOOK_BUDGET 25 /* see recorder_look_closely() */

enum boundary_option {
	BOUNDARY_OPTION_AUTO,
	BOUNDARY_OPTION_SWAP,
	BOUNDARY_OPTION_FINISH,
	BOUNDARY_OPTION_FLUSH
};
enum detail_option {
	DETAIL_OPTION_AUTO,
	DETAIL_OPTION_CALL,
	DETAIL_OPTION_PASS,
	DETAIL_OPTION_FRAME
};
enum timing_option { TIMING_OPTION_AUTO, TIMING_OPTION_ASYNC, TIMING_OPTION_SYNC };

/* How a context is measured. */
struct recorder_options {
	int boundary, detail, timing; /* the enums above */
	int fragments;                /* 1 to count them */
	unsigned latency;             /* frames */
	bool has_fixed_step;
	double budget; /* percent of frame time */
};

#endif
