#include <math.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/install.h"
#include "gl/recorder.h"
#include "report/render/table.h"
#include "scenes/headless.h"
#include "scenes/load.h"
#include "settings/settings.h"
#include "util/clock.h"

#define SURFACE_SIZE 256
#define LOAD_NS (8 * NS_PER_MS)
#define TRIAL_FRAMES 15
#define TOLERANCE 0.1

/* A trial hands this driver, through libepoxy, to the code that measures real programs. */
struct trial {
	int64_t measured[TRIAL_FRAMES], floor_ns;
	size_t frames;
	enum timing timing;
};

static bool verdict(bool good, const char *topic, const char *finding) {
	print_line(stdout, wants_colour(stdout) && !good ? STYLE_RED : NULL, "%-4s %-10s %s",
	           good ? "ok" : "FAIL", topic, finding);
	return good;
}

#define EPOXY(name) \
	{ "gl" #name, (gl_function)epoxy_gl##name }

static gl_function from_epoxy(void *data, const char *name) {
	(void)data;
	const struct {
		const char *name;
		gl_function function;
	} functions[] = {
	    EPOXY(GetString),
	    EPOXY(GetStringi),
	    EPOXY(GetIntegerv),
	    EPOXY(GetInteger64v),
	    EPOXY(Flush),
	    EPOXY(Finish),
	    EPOXY(GenQueries),
	    EPOXY(DeleteQueries),
	    EPOXY(QueryCounter),
	    EPOXY(GetQueryiv),
	    EPOXY(GetQueryObjectuiv),
	    EPOXY(GetQueryObjectui64v),
	    EPOXY(BindBuffer),
	    EPOXY(IsBuffer),
	    EPOXY(ListBase),
	};
	/* libepoxy finds the right alias itself. */
	for (size_t i = 0; i < LENGTH(functions); i++) {
		size_t length = strlen(functions[i].name);
		if (strncmp(name, functions[i].name, length) == 0 &&
		    (name[length] == '\0' || strcmp(name + length, "EXT") == 0 ||
		     strcmp(name + length, "ARB") == 0)) {
			return functions[i].function;
		}
	}
	return NULL;
}

static uint64_t number_frame(void *trial) {
	(void)trial;
	return 0;
}

static void *admit_frame(void *trial, uint64_t number) {
	(void)number;
	return trial;
}

static bool expects_frame(void *trial) {
	return trial != NULL;
}

static bool identify(void *trial, const struct call *call, struct event *event) {
	(void)trial, (void)call, (void)event;
	return false;
}

static void deliver(void *data, void *capture, const struct frame *frame) {
	(void)capture;
	struct trial *trial = data;
	if (frame->timing != TIMING_NONE && trial->frames < TRIAL_FRAMES) {
		trial->measured[trial->frames++] = frame_totals(frame).total_ns;
		trial->floor_ns = frame->floor_ns;
		trial->timing = frame->timing;
	}
}

static void warn(void *trial, const char *problem) {
	(void)trial;
	say("%s", problem);
}

static bool check_load(const struct gl_api *gl, const struct recorder_options *options,
                       const struct load *load) {
	static const struct recorder_host host = {number_frame, admit_frame, expects_frame,
	                                          identify,     deliver,     warn};
	static const struct entry_point draw = {"glDrawArrays()", .category = CATEGORY_RENDER,
	                                        .flags = FLAG_DRAW};
	static const struct entry_point dispatch = {"glDispatchCompute()", .category = CATEGORY_COMPUTE,
	                                            .flags = FLAG_DISPATCH};
	const char *topic = load->computes ? "dispatches" : "draws";
	int steps = load_steps_for(load, LOAD_NS);
	struct trial trial = {0};
	struct counter counter = {0};
	atomic_bool half_blocks = false;
	struct recorder *recorder = recorder_create(gl, options, &counter, &host, &trial, &half_blocks);
	if (recorder == NULL) {
		return verdict(false, topic, "out of memory");
	}
	int64_t walls[TRIAL_FRAMES];
	for (int i = 0; i < TRIAL_FRAMES; i++) {
		struct call call = {.entry = load->computes ? &dispatch : &draw};
		glFinish();
		int64_t start = clock_now();
		recorder_call_begin(recorder, &call);
		load_run(load, steps);
		recorder_call_end(recorder, &call);
		recorder_break(recorder);
		glFinish();
		walls[i] = clock_now() - start;
		recorder_boundary_end(recorder, BOUNDARY_API,
		                      recorder_boundary_begin(recorder, BOUNDARY_API));
	}
	recorder_drain(recorder, true);
	recorder_destroy(recorder);
	if (trial.frames == 0) {
		return verdict(false, topic, "no timestamps arrived");
	}
	double measured = to_ms(small_median(trial.measured, trial.frames));
	double wall = to_ms(small_median(walls, TRIAL_FRAMES));
	char finding[160];
	snprintf(finding, sizeof(finding),
	         "%.2f ms with %s timing, %.2f ms by the wall clock; an empty event is %.4f ms",
	         measured, timing_names[trial.timing], wall, to_ms(trial.floor_ns));
	return verdict(fabs(measured / wall - 1) <= TOLERANCE, topic, finding);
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
	gl_api_load(&gl, from_epoxy, NULL);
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
	int option = next_option(command, argc, argv, "", (const struct option[]){{0}});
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
