/* Stands in for Tracy's client library, and prints the calls that it gets. It ends the process on
 * what the real one would get wrong. STAND_IN_ALONE means that no viewer ever connects. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/render/trace/tracy_client.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): Tracy's names */

static bool created[256], pending[256][1 << 16];
static char sources[1 << 16][64];
static const char *pending_name;

static void require(bool condition) {
	if (!condition) {
		abort();
	}
}

__attribute__((constructor)) static void start(void) {
	printf("listening: loopback only %s, IPv4 %s\n", getenv("TRACY_ONLY_LOCALHOST"),
	       getenv("TRACY_ONLY_IPV4"));
}

int32_t ___tracy_connected(void) {
	return getenv("STAND_IN_ALONE") == NULL;
}

uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_length,
                                    const char *function, size_t function_length, const char *name,
                                    size_t name_length, uint32_t colour) {
	static uint16_t next;
	(void)line, (void)colour;
	require(strlen(file) >= file_length && strlen(function) >= function_length);
	snprintf(sources[next], sizeof(sources[next]), "%.*s", (int)name_length, name);
	return next++;
}

void ___tracy_emit_gpu_new_context_serial(struct tracy_new_context context) {
	require(___tracy_connected() && !created[context.context] && context.period == 1 &&
	        context.type == TRACY_CONTEXT_OPENGL && context.flags == TRACY_CONTEXT_CALIBRATED);
	created[context.context] = true;
}

void ___tracy_emit_gpu_context_name_serial(struct tracy_context_name name) {
	printf("context %.*s\n", name.length, name.name);
}

void ___tracy_emit_gpu_calibration_serial(struct tracy_calibration calibration) {
	require(created[calibration.context] && calibration.cpu_delta > 0);
	puts("calibration");
}

static void use_query(uint8_t context, uint16_t query, const char *name) {
	require(created[context] && !pending[context][query]);
	pending[context][query] = true;
	pending_name = name;
}

void ___tracy_emit_gpu_zone_begin_alloc_serial(struct tracy_zone_begin zone) {
	use_query(zone.context, zone.query, sources[zone.source]);
}

void ___tracy_emit_gpu_zone_end_serial(struct tracy_zone_end zone) {
	use_query(zone.context, zone.query, NULL);
}

void ___tracy_emit_gpu_time_serial(struct tracy_time time) {
	require(pending[time.context][time.query]);
	pending[time.context][time.query] = false;
	printf("%s %lld %s\n", pending_name != NULL ? "begin" : "end", (long long)time.gpu_time,
	       pending_name != NULL ? pending_name : "");
}

void ___tracy_emit_frame_mark(const char *name) {
	require(name == NULL);
	puts("frame mark");
}

void ___tracy_emit_plot(const char *name, double value) {
	printf("plot %s %g\n", name, value);
}

#ifdef TRACY_0_14
void ___tracy_emit_logString(int8_t severity, int32_t colour, int32_t depth, size_t length,
                             const char *text) {
	require(severity == TRACY_SEVERITY_INFO && colour == 0 && depth == 0);
	printf("message %.*s\n", (int)length, text);
}
#else
void ___tracy_emit_message(const char *text, size_t length, int32_t depth) {
	require(depth == 0);
	printf("message %.*s\n", (int)length, text);
}
#endif

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
