#ifndef REPORT_RENDER_TRACE_TRACY_CLIENT_H
#define REPORT_RENDER_TRACE_TRACY_CLIENT_H

/* The part of the Tracy client's C interface that glprof uses, as it is from 0.9.1 to 0.14.
 * The client exports each function with the prefix "___tracy_". */

#include "util/common.h"

enum {
	TRACY_CONTEXT_OPENGL = 1,
	TRACY_CONTEXT_CALIBRATED = 1,
	TRACY_PLOT_NUMBER = 0,
	TRACY_PLOT_MEMORY = 1,
	TRACY_SEVERITY_INFO = 2
};

struct tracy_new_context {
	int64_t gpu_time;
	float period;
	uint8_t context, flags, type;
};

struct tracy_context_name {
	uint8_t context;
	const char *name;
	uint16_t length;
};

struct tracy_calibration {
	int64_t gpu_time, cpu_delta;
	uint8_t context;
};

struct tracy_zone_begin {
	uint64_t source;
	uint16_t query;
	uint8_t context;
};

struct tracy_zone_end {
	uint16_t query;
	uint8_t context;
};

struct tracy_time {
	int64_t gpu_time;
	uint16_t query;
	uint8_t context;
};

struct tracy_client {
	int32_t (*connected)(void);
	/* Clients before 0.11.1 take no colour, and ignore it. */
	uint64_t (*alloc_srcloc_name)(uint32_t line, const char *file, size_t file_length,
	                              const char *function, size_t function_length, const char *name,
	                              size_t name_length, uint32_t colour);
	void (*emit_gpu_new_context_serial)(struct tracy_new_context);
	void (*emit_gpu_context_name_serial)(struct tracy_context_name);
	void (*emit_gpu_calibration_serial)(struct tracy_calibration);
	void (*emit_gpu_zone_begin_alloc_serial)(struct tracy_zone_begin);
	void (*emit_gpu_zone_end_serial)(struct tracy_zone_end);
	void (*emit_gpu_time_serial)(struct tracy_time);
	void (*emit_frame_mark)(const char *name);
	void (*emit_plot)(const char *name, double value); /* keeps the pointer */
	void (*emit_plot_config)(const char *name, int32_t type, int32_t step, int32_t fill,
	                         uint32_t colour);
	/* A client has the first until 0.13, and the second from 0.14. */
	void (*emit_message)(const char *text, size_t length, int32_t call_stack_depth);
	void (*emit_logString)(int8_t severity, int32_t colour, int32_t call_stack_depth, size_t length,
	                       const char *text);
};

#endif
