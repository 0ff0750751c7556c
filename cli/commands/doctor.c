#include <math.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/doctor_trial.h"
#include "cli/files/install.h"
#include "report/render/table.h"
#include "scenes/headless.h"
#include "settings/settings.h"

#define SURFACE_SIZE 256
#define TOLERANCE 0.1

static bool verdict(bool good, const char *topic, const char *finding) {
	print_line(stdout, wants_colour(stdout) && !good ? STYLE_RED : NULL, "%-4s %-10s %s",
	           good ? "ok" : "FAIL", topic, finding);
	return good;
}

static bool check_load(const struct gl_api *gl, const struct recorder_options *options,
                       const struct load *load) {
	const char *topic = load->computes ? "dispatches" : "draws";
	struct trial_result result;
	const char *problem = trial_run(gl, options, load, &result);
	if (problem != NULL) {
		return verdict(false, topic, problem);
	}
	double measured = to_ms(result.measured_ns);
	double wall = to_ms(result.wall_ns);
	char finding[160];
	snprintf(finding, sizeof(finding),
	         "%.2f ms with %s timing, %.2f ms by the wall clock; an empty event is %.4f ms",
	         measured, timing_names[result.timing], wall, to_ms(result.floor_ns));
	bool agree = verdict(fabs(measured / wall - 1) <= TOLERANCE, topic, finding);
	if (!agree) {
		print_line(
		    stdout, NULL, "%-15s %s", "",
		    "other work on this machine or its GPU can cause that; try again when it is idle");
	}
	return agree;
}

static bool check_driver(struct recorder_options options) {
	struct headless headless;
	const char *problem = headless_open(&headless, SURFACE_SIZE, EGL_OPENGL_API, NULL);
	if (problem != NULL) {
		return verdict(false, "driver", problem);
	}
	struct gl_api gl;
	struct load load;
	char finding[512];
	trial_load_api(&gl);
	snprintf(finding, sizeof(finding), "%s, %s", gl.renderer, gl.version);
	verdict(true, "driver", finding);
	snprintf(finding, sizeof(finding), "%d-bit timestamps", gl.counter_bits);
	bool good = verdict(gl.no_timer == NULL, "timer", gl.no_timer != NULL ? gl.no_timer : finding);
	options.detail = DETAIL_OPTION_CALL;
	if (gl.no_timer == NULL && epoxy_gl_version() >= 20 && load_init_draw(&load, 0)) {
		good &= check_load(&gl, &options, &load);
	}
	if (gl.no_timer == NULL && epoxy_gl_version() >= 43 && load_init_compute(&load)) {
		good &= check_load(&gl, &options, &load);
	}
	headless_close(&headless);
	return good;
}

static int run(const struct command *command, int argc, char **argv) {
	int option = read_options(command, argc, argv, "", (const struct option[]){{0}}, NULL, NULL);
	if (option != OPTION_END) {
		return finish_options(command, option);
	}
	struct settings settings;
	if (optind != argc || !settings_init(&settings)) {
		return fail_usage(command, "doctor takes no arguments");
	}
	struct install install;
	bool good = install_find(&install);
	verdict(good, "library", good ? install.library : "not found");
	if (good) {
		print_line(stdout, NULL, "%-4s %-10s %s", install.platforms[0] != '\0' ? "ok" : "--",
		           "32-bit",
		           install.platforms[0] != '\0' ? "glprof run serves 32-bit programs too"
		                                        : "not built; only 32-bit programs need it");
	}
	struct buffer warnings = {0};
	settings_read_environment(&settings, environ, &warnings);
	BUFFER_EACH_STRING (warning, &warnings) {
		good &= verdict(false, "settings", warning);
	}
	array_finish(&warnings);
	good &= check_driver(settings.recorder);
	settings_finish(&settings);
	return good ? EXIT_OK : EXIT_FINDING;
}

const struct command doctor_command = {
    "doctor",
    "Check the install and this driver's timers",
    "",
    "Times draws and dispatches off screen, through EGL, and compares them with the wall clock.\n"
    "Exits with 1 if a check fails.\n",
    run,
};
