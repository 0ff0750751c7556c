#include "cli/commands/doctor_trial.h"

#include "cli/cli.h"
#include "util/clock.h"

#define LOAD_NS (8 * NS_PER_MS)
#define TRIAL_FRAMES 15

struct trial {
	int64_t measured[TRIAL_FRAMES], floor_ns;
	size_t frames;
	enum timing timing;
};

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

void trial_load_api(struct gl_api *gl) {
	gl_api_load(gl, from_epoxy, NULL);
}

const char *trial_run(const struct gl_api *gl, const struct recorder_options *options,
                      const struct load *load, struct trial_result *result) {
	static const struct recorder_host host = {number_frame, admit_frame, expects_frame,
	                                          identify,     deliver,     warn};
	static const struct entry_point draw = {"glDrawArrays()", .category = CATEGORY_RENDER,
	                                        .flags = FLAG_DRAW};
	static const struct entry_point dispatch = {"glDispatchCompute()", .category = CATEGORY_COMPUTE,
	                                            .flags = FLAG_DISPATCH};
	int steps = load_steps_for(load, LOAD_NS);
	struct trial trial = {0};
	struct counter counter = COUNTER_INITIALIZER;
	atomic_bool half_blocks = false;
	struct recorder *recorder = recorder_create(gl, options, &counter, &host, &trial, &half_blocks);
	if (recorder == NULL) {
		return "out of memory";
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
	*result =
	    (struct trial_result){small_median(trial.measured, trial.frames),
	                          small_median(walls, TRIAL_FRAMES), trial.floor_ns, trial.timing};
	return trial.frames > 0 ? NULL : "no timestamps arrived";
}
