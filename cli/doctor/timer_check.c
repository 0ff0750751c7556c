#include "cli/doctor/timer_check.h"

#include <epoxy/egl.h>
#include <unistd.h>

#include "cli/process/proc.h"
#include "util/clock.h"
#include "util/message.h"

#define LOAD_NS (8 * NS_PER_MS)
#define CHECK_FRAMES 15
#define WAITING_ATTEMPTS 3

struct timer_check {
	int64_t measured[CHECK_FRAMES], floor_ns;
	size_t frames;
	enum timing timing;
};

static gl_function look_up(void *data, const char *name) {
	(void)data;
	return eglGetProcAddress(name);
}

static uint64_t number_frame(void *check) {
	(void)check;
	return 0;
}

static void *admit_frame(void *check, uint64_t number) {
	(void)number;
	return check;
}

static bool expects_frame(void *check) {
	return check != NULL;
}

static struct item *identify(void *check, const struct call *call, struct item_table *items) {
	(void)check;
	return item_table_get(items, (const char *[KEY_COUNT]){call->entry->name});
}

static struct usage no_usage(int64_t frame_ns, int64_t now) {
	(void)frame_ns, (void)now;
	return NO_USAGE;
}

static void deliver(void *data, void *capture, const struct frame *frame) {
	(void)capture;
	struct timer_check *check = data;
	if (frame->timing != TIMING_NONE && check->frames < CHECK_FRAMES) {
		check->measured[check->frames++] = frame_totals(frame).total_ns;
		check->floor_ns = frame->floor_ns;
		check->timing = frame->timing;
	}
}

static void expect(void *data, void *capture, struct frame *frame) {
	(void)data, (void)capture, (void)frame;
}

static void warn(const char *problem) {
	say("%s", problem);
}

void timer_check_load_api(struct gl_api *gl) {
	gl_api_load(gl, look_up, NULL);
}

const char *timer_check_run(const struct gl_api *gl, const struct recorder_options *options,
                            const struct load *load, bool with_barrier,
                            struct timer_result *result) {
	static const struct host_functions functions = {
	    number_frame, admit_frame, expects_frame, identify, no_usage, expect, deliver, warn};
	static const struct entry_point entries[] = {
	    [LOAD_DRAW] = {"glDrawArrays()", .category = CATEGORY_RENDER, .flags = FLAG_DRAW},
	    [LOAD_COMPUTE] = {"glDispatchCompute()", .category = CATEGORY_COMPUTE,
	                      .flags = FLAG_DISPATCH},
	    [LOAD_COPY] = {"glCopyTexSubImage2D()", .category = CATEGORY_OTHER},
	};
	static const struct entry_point barrier = {"glMemoryBarrier()", .category = CATEGORY_BARRIER};
	int steps = load_steps_for(load, LOAD_NS);
	struct timer_check check = {0};
	struct fast_path fast_path = FAST_PATH_INITIALIZER;
	atomic_bool half_blocks = false;
	struct recorder *recorder = memory_checked(
	    recorder_create(gl, options, &fast_path, (struct host){&functions, &check}, &half_blocks));
	int64_t queued_ns = proc_queue_wait_ns(getpid());
	int64_t walls[CHECK_FRAMES];
	for (int i = 0; i < CHECK_FRAMES; i++) {
		struct call call = {.entry = &entries[load->kind]};
		glFinish();
		int64_t start = clock_now();
		recorder_call_begin(recorder, &call);
		load_run(load, steps);
		recorder_call_end(recorder, &call);
		if (with_barrier) {
			call.entry = &barrier;
			recorder_call_begin(recorder, &call);
			glMemoryBarrier(GL_ALL_BARRIER_BITS);
			recorder_call_end(recorder, &call);
		}
		recorder_break(recorder);
		glFinish();
		walls[i] = clock_now() - start;
		recorder_boundary_end(recorder, BOUNDARY_API,
		                      recorder_boundary_begin(recorder, BOUNDARY_API), 0);
	}
	recorder_drain(recorder, true);
	recorder_destroy(recorder);
	*result = (struct timer_result){small_median(check.measured, check.frames),
	                                small_median(walls, CHECK_FRAMES), check.floor_ns, check.timing,
	                                (proc_queue_wait_ns(getpid()) - queued_ns) / CHECK_FRAMES};
	return check.frames > 0 ? NULL : "no timestamps arrived";
}

unsigned timer_check_find_waits(const struct gl_api *gl, const struct load *load) {
	int steps = load_steps_for(load, 4 * LOAD_NS);
	int64_t patience_ns = load_time(load, steps) / 2;
	unsigned waits = TRAIT_POLL_BLOCKS | (gl->GetInteger64v != NULL ? TRAIT_NO_CLOCK : 0);
	GLuint query;
	glGenQueries(1, &query);
	for (int i = 0; i < WAITING_ATTEMPTS; i++) {
		load_run(load, steps);
		glQueryCounter(query, GL_TIMESTAMP);
		glFlush();
		int64_t start = clock_now();
		if (gl->GetInteger64v != NULL) {
			glGetInteger64v(GL_TIMESTAMP, &(GLint64){0});
		}
		int64_t middle = clock_now();
		glGetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &(GLuint){0});
		waits &= (middle - start > patience_ns ? TRAIT_NO_CLOCK : 0) |
		         (clock_now() - middle > patience_ns ? TRAIT_POLL_BLOCKS : 0);
		glFinish();
	}
	glDeleteQueries(1, &query);
	return waits;
}
