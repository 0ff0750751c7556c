#ifndef REPORT_RENDER_TRACE_TRACY_H
#define REPORT_RENDER_TRACE_TRACY_H

/* The sink that plays a timeline into the Tracy client. Never use it in a profiled process: the
 * client installs signal handlers and does not survive a fork. */

#include "report/render/trace/timeline.h"
#include "report/render/trace/tracy_client.h"
#include "util/intern.h"

#define TRACY_MAX_CONTEXTS 255

struct tracy_player {
	struct tracy_client client;
	int64_t origin_ns; /* the moment on CLOCK_MONOTONIC at which the report's time 0 is played */
	struct tracy_context {
		uint32_t track;
		uint16_t next_query;
		int64_t calibrated_ns;
	} contexts[TRACY_MAX_CONTEXTS];
	int context_count;
	bool contexts_left_out;
	struct intern_table sources, plots; /* the client reads the second until the process ends */
};

/* Starts the client, which listens at once. Returns NULL, or what went wrong. */
const char *tracy_player_load(struct tracy_player *player, const char *library);

extern const struct trace_sink tracy_sink;

#endif
