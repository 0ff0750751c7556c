#include "preload/window/context.h"

#include <GL/gl.h>

#include "preload/guest.h"
#include "preload/link/loader.h"
#include "preload/session.h"
#include "preload/track/identity.h"
#include "preload/window/exit.h"

struct context *context_create(struct session *session, const struct window_system *system,
                               void *display, void *handle, struct context *shared) {
	struct context *context = calloc(1, sizeof(*context));
	if (context == NULL ||
	    !tracking_init(&context->tracking, shared != NULL ? &shared->tracking : NULL)) {
		free(context);
		return NULL;
	}
	context->counter = (struct counter)COUNTER_INITIALIZER;
	context->session = session;
	context->system = system;
	context->display = display;
	context->handle = handle;
	return context;
}

void context_destroy(struct context *context) {
	if (context->recorder != NULL) {
		recorder_destroy(context->recorder);
	}
	context->session->gpu_bytes -= tracking_finish(&context->tracking);
	free(context);
}

bool context_has_handle(const struct context *context, const struct window_system *system,
                        const void *display, const void *handle) {
	/* A GLX context may be used through any connection to its server. */
	bool same_display = system == &glx_system || context->display == display;
	return context->handle == handle && context->system == system && same_display &&
	       !context->doomed;
}

gl_function context_function(void *data, const char *name) {
	const struct context *context = data;
	const char *lookup = context->system->get_proc_address;
	void *found = loader_symbol_near(context->provider, lookup);
	gl_function (*get_proc_address)(const char *) =
	    found != NULL ? found : loader_symbol_anywhere(lookup);
	gl_function function = get_proc_address != NULL ? get_proc_address(name) : NULL;
	/* Before EGL 1.5, only extensions can be looked up. */
	if (function == NULL) {
		function = (gl_function)loader_symbol_near(context->provider, name);
	}
	return function != NULL ? function : (gl_function)loader_symbol_anywhere(name);
}

static uint64_t number_frame(void *data) {
	struct context *context = data;
	if (context->number == 0) {
		context->number = ++context->session->registry.last_number;
	}
	return captures_number_frame(&context->session->captures);
}

static void *admit_frame(void *data, uint64_t number) {
	const struct context *context = data;
	return captures_admit(&context->session->captures, number);
}

static bool expects_frame(void *data) {
	const struct context *context = data;
	return captures_expect_frame(&context->session->captures);
}

static void deliver(void *data, void *capture, const struct frame *measured) {
	struct context *context = data;
	struct frame frame = *measured;
	frame.source = context->session->process->name;
	frame.gpu = context->gpu;
	frame.driver = context->driver;
	frame.context = context->number;
	frame.context_name = context->name;
	frame.thread = context->thread_id;
	writer_submit(&context->session->writer, capture, &frame);
}

static void warn(void *data, const char *problem) {
	(void)data;
	log_problem(problem);
}

void context_start_recording(struct context *context) {
	static const struct recorder_host host = {number_frame,  admit_frame, expects_frame,
	                                          identify_call, deliver,     warn};
	struct session *session = context->session;
	struct gl_api gl;
	gl_api_load(&gl, context_function, context);
	if (gl.no_timer != NULL) {
		LOG_ONCE(LOG_WARN, "no GPU times: %s; frames have CPU times and call counts only",
		         gl.no_timer);
	}
	log_message(LOG_DEBUG, "context %p is %s, %s, with %d-bit timestamps", context->handle,
	            gl.renderer, gl.version, gl.counter_bits);
	context->gpu = names_intern(&session->names, gl.renderer);
	context->driver = names_intern(&session->names, gl.version);
	context->has_lists = gl.has_lists;
	context->has_disjoint = gl.has_disjoint;
	if (gl.version[0] != '\0') {
		int viewport[4] = {0};
		gl.GetIntegerv(GL_VIEWPORT, viewport);
		context->bindings.viewport =
		    (struct size){viewport[0] + viewport[2], viewport[1] + viewport[3]};
	}
	struct recorder *recorder = recorder_create(&gl, &session->process->settings.recorder,
	                                            &context->counter, &host, context, &half_blocks);
	pthread_mutex_lock(&session->registry.lock);
	context->recorder = recorder;
	pthread_mutex_unlock(&session->registry.lock);
	writer_start(&session->writer);
	exit_watch_process();
}
