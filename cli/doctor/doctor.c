#include "cli/doctor/doctor.h"

#include <math.h>
#include <unistd.h>

#include "cli/doctor/timer_check.h"
#include "cli/files/install.h"
#include "cli/scenes/headless.h"
#include "protocol/settings.h"
#include "report/render/table.h"

#define SURFACE_SIZE 256
#define TOLERANCE 0.1
#define MISSED_WORK 0.02 /* of the wall time */

static bool verdict(bool good, const char *topic, const char *finding) {
	print_line(stdout, !good ? STYLE_RED : NULL, "%-4s %-10s %s", good ? "ok" : "FAIL", topic,
	           finding);
	return good;
}

static void remark(const char *topic, const char *text) {
	print_line(stdout, NULL, "%-4s %-10s %s", topic[0] != '\0' ? "--" : "", topic, text);
}

static bool check_load(const struct gl_api *gl, const struct recorder_options *options,
                       const struct load *load, bool with_barrier) {
	static const char *const topics[] = {"draws", "dispatches", "copies"};
	const char *topic = with_barrier ? "barriers" : topics[load->kind];
	struct timer_result result;
	const char *problem = timer_check_run(gl, options, load, with_barrier, &result);
	if (problem != NULL) {
		return verdict(false, topic, problem);
	}
	double measured = to_ms(result.measured_ns);
	double wall = to_ms(result.wall_ns);
	char finding[200];
	snprintf(finding, sizeof(finding), "%.2f ms with %s timing, %.2f ms by the wall clock; ",
	         measured, timing_names[result.timing], wall);
	size_t length = strlen(finding);
	snprintf(finding + length, sizeof(finding) - length,
	         with_barrier ? "both include a dispatch" : "an empty event is %.4f ms",
	         to_ms(result.floor_ns));
	bool agree = fabs(measured / wall - 1) <= TOLERANCE;
	bool computes = load->kind == LOAD_COMPUTE;
	if (!agree && computes && gl->traits & TRAIT_COMPUTE_APART) {
		remark(topic, finding);
		remark("", "that is expected of this driver, and its reports say so");
		return true;
	}
	/* Waiting for a core makes the clocks disagree, but hides no work altogether. */
	if (!agree && measured > MISSED_WORK * wall &&
	    to_ms(result.queued_ns) > fabs(wall - measured) / 2) {
		remark(topic, finding);
		remark("", "The machine is too busy to tell; try again when it is idle");
		return true;
	}
	if (!verdict(agree, topic, finding)) {
		remark(
		    "",
		    measured > wall / 2 || result.timing == TIMING_SYNC
		        ? "other work on this machine or its GPU can cause that; try again when it is idle"
		    : computes ? "this driver's timestamps do not bracket compute; try GLPROF_TIMING=sync"
		               : "this driver puts the work off, as a tiler does; try GLPROF_TIMING=sync");
	}
	return agree;
}

static bool check_waits(const struct gl_api *gl, const struct load *load) {
	unsigned unknown =
	    gl->traits & TRAIT_SOFTWARE ? 0 : timer_check_find_waits(gl, load) & ~gl->traits;
	return verdict(unknown == 0, "waiting",
	               unknown & TRAIT_POLL_BLOCKS
	                   ? "asking for a timestamp waits for the GPU; raise GLPROF_LATENCY"
	               : unknown != 0
	                   ? "reading the GPU's clock waits for the GPU, so frames will stutter"
	               : gl->traits & TRAIT_SOFTWARE ? "only for the renderer's own work"
	                                             : "nothing that glprof calls waits for the GPU");
}

static bool check_categories(const struct gl_api *gl, const struct recorder_options *options) {
	struct load load;
	bool good = true;
	if (epoxy_gl_version() >= 20 && load_init_draw(&load, 0)) {
		good &= check_load(gl, options, &load, false);
		good &= check_waits(gl, &load);
	}
	if (epoxy_gl_version() >= 43 && load_init_compute(&load)) {
		good &= check_load(gl, options, &load, false);
		good &= check_load(gl, options, &load, true);
	}
	load_init_copy(&load, SURFACE_SIZE);
	return check_load(gl, options, &load, false) && good;
}

static bool check_driver(struct recorder_options options) {
	struct headless headless;
	const char *problem = headless_open(&headless, SURFACE_SIZE, EGL_OPENGL_API, NULL);
	if (problem != NULL) {
		return verdict(false, "driver", problem);
	}
	struct gl_api gl;
	char finding[512];
	timer_check_load_api(&gl);
	snprintf(finding, sizeof(finding), "%s, %s", gl.renderer, gl.version);
	verdict(true, "driver", finding);
	for (int i = 0; i < DRIVER_TRAIT_COUNT; i++) {
		if (gl.traits & 1U << i) {
			remark("trait", driver_trait_texts[i]);
		}
	}
	snprintf(finding, sizeof(finding), "%d-bit timestamps", gl.counter_bits);
	bool good = verdict(gl.no_timer == NULL, "timer", gl.no_timer != NULL ? gl.no_timer : finding);
	options.detail = DETAIL_OPTION_CALL;
	good = good && check_categories(&gl, &options);
	headless_close(&headless);
	return good;
}

bool doctor_check(void) {
	SCOPED_BY(settings_finish) struct settings settings;
	settings_init(&settings);
	struct install install;
	bool good = install_find(&install);
	verdict(good, "library", good ? install.library : "not found");
	if (good) {
		print_line(stdout, NULL, "%-4s %-10s %s", install.platforms[0] != '\0' ? "ok" : "--",
		           "32-bit",
		           install.platforms[0] != '\0' ? "glprof run serves 32-bit programs too"
		                                        : "not built; only 32-bit programs need it");
	}
	SCOPED struct buffer warnings = {0};
	settings_read_environment(&settings, environ, &warnings);
	BUFFER_EACH_STRING (warning, &warnings) {
		good &= verdict(false, "settings", warning);
	}
	return check_driver(settings.recorder) && good;
}
