#include "preload/window/context.h"

#include <GL/gl.h>

#include "preload/base/launcher.h"
#include "preload/base/log.h"
#include "preload/base/process.h"
#include "preload/base/usage.h"
#include "preload/cpu/sampling.h"
#include "preload/link/loader.h"
#include "preload/link/replay.h"
#include "util/clock.h"
#include "util/scope.h"

atomic_bool half_blocks;

struct context *context_create(struct reporter *reporter, const void *provider,
                               struct context *sharing) {
	struct context *context = malloc(sizeof(*context));
	if (context == NULL) {
		return NULL;
	}
	*context = (struct context){
	    .fast_path = FAST_PATH_INITIALIZER,
	    .tracker = {&context->fast_path, reporter->process, &reporter->names,
	                .gpu_bytes = &reporter->gpu_bytes},
	    .reporter = reporter,
	    .provider = provider,
	    .swap_interval = NOT_KNOWN,
	    .step = NO_STEP,
	};
	if (!tracker_init(&context->tracker, sharing != NULL ? &sharing->tracker : NULL)) {
		free(context);
		return NULL;
	}
	return context;
}

void context_destroy(struct context *context) {
	if (context->recorder != NULL) {
		recorder_destroy(context->recorder);
	}
	tracker_finish(&context->tracker);
	free(context->experiment_gl);
	free(context);
}

gl_function context_function(void *data, const char *name) {
	const struct context *context = data;
	const char *lookup = context->id.system->get_proc_address;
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
		context->number = captures_number_context(&context->reporter->captures);
	}
	context_activity(context)->thread = (int)context->thread_id;
	return captures_number_frame(&context->reporter->captures);
}

static void *admit_frame(void *data, uint64_t number) {
	const struct context *context = data;
	return captures_admit(&context->reporter->captures, number);
}

static bool expects_frame(void *data) {
	const struct context *context = data;
	return captures_expect_frame(&context->reporter->captures);
}

static void expect(void *data, void *capture, struct frame *frame) {
	struct context *context = data;
	frame->source = context->reporter->process->name;
	frame->gpu = context->gpu;
	frame->driver = context->driver;
	frame->context = context->number;
	frame->context_name = context->name;
	frame->thread = context->thread_id;
	frame->caveats |= (uint8_t)unseen_caveats();
	struct activity *activity = context_activity(context);
	frame->swap_interval = context->swap_interval;
	frame->end = NO_END;
	frame->step = context->step;
	context->step = NO_STEP;
	if (frame->boundary == BOUNDARY_SWAP && activity->swapped_ns != 0) {
		frame->gap_ns = max64(context->began_ns - activity->swapped_ns, 0);
	}
	/* The lines of a context that loads in the background have their numbers from long ago. */
	if (context->surface_count > 0 || frame->boundary == BOUNDARY_API || activity->swaps == 0) {
		frame->marks = captures_take_marks(&context->reporter->captures, capture);
		activity_flag_turn(activity, frame);
	}
	if (frame->interruption == INTERRUPTION_NONE) {
		frame->interruption =
		    frame->step.held_ns > 0 ? INTERRUPTION_HOLD
		    : frame->step.pixels != 0 && !recorder_is_in_software(context->recorder)
		        ? INTERRUPTION_PICTURE
		        : INTERRUPTION_NONE;
	}
	report_expect(&((struct capture *)capture)->report, frame);
}

static void deliver(void *data, void *capture, const struct frame *measured) {
	struct context *context = data;
	struct frame frame = *measured;
	frame.context_name = context->name;
	frame.caveats |= (uint8_t)unseen_caveats();
	context->rendered_ns = frame.start_ns + frame.frame_ns;
	journal_deliver(&frame);
	writer_submit(&context->reporter->writer, capture, &frame);
}

static struct item *identify(void *data, const struct call *call, struct item_table *items) {
	struct context *context = data;
	return identify_call(&context->tracker, call, items);
}

void context_follow_swaps(struct context *context) {
	uint64_t swaps = context_activity(context)->swaps;
	if (context->surface_count == 0 && swaps != context->swaps_at_cut &&
	    recorder_cut_unshown_frame(context->recorder)) {
		context->swaps_at_cut = swaps;
	}
}

void window_note(uint32_t window) {
	launcher_note_window(process_get(), window);
	if (replay != NULL) {
		replay->add_window(window);
	}
}

uint32_t context_number_surface(struct context *context, uintptr_t surface) {
	if (surface == 0) {
		return 0;
	}
	unsigned count = context->surface_count;
	for (unsigned number = count; number > 0 && count - number < MAX_SURFACES; number--) {
		if (context->surfaces[number % MAX_SURFACES] == surface) {
			return number;
		}
	}
	if (context->id.system == &glx_system) {
		window_note((uint32_t)surface);
	}
	context->surfaces[++context->surface_count % MAX_SURFACES] = surface;
	return context->surface_count;
}

/* The functions that a program calls belong to libglvnd, but the vendor's name is a constant in the
 * driver itself. */
static void describe_run(struct reporter *reporter, const char *vendor) {
	struct loaded_module loaded;
	struct buffer run = {0};
	SCOPED char *file = loader_module_at(vendor, &loaded) ? realpath(loaded.path, NULL) : NULL;
	process_add_run(
	    reporter->process,
	    file != NULL ? &(struct module){.path = file, .build_id = loaded.build_id} : NULL, &run);
	buffer_text(&run);
	if (run.failed || !atomic_compare_exchange_strong(&reporter->run, &(char *){NULL}, run.items)) {
		array_finish(&run);
	} else {
		journal_add(&reporter->journal, JOURNAL_RUN, 0, run.items, run.count + 1);
	}
}

void context_start_recording(struct context *context) {
	static const struct host_functions functions = {number_frame, admit_frame,    expects_frame,
	                                                identify,     usage_of_frame, expect,
	                                                deliver,      log_problem};
	NO_CANCELLING();
	struct reporter *reporter = context->reporter;
	struct gl_api gl;
	gl_api_load(&gl, context_function, context);
	if (gl.no_timer != NULL) {
		LOG_ONCE(LOG_WARN, "no GPU times: %s; frames have CPU times and call counts only",
		         gl.no_timer);
	}
	log_message(LOG_DEBUG, "context %p is %s, %s, with %d-bit timestamps", context->id.handle,
	            gl.renderer, gl.version, gl.counter_bits);
	if (reporter->run == NULL) {
		describe_run(reporter, gl.vendor);
	}
	context->gpu = names_intern(&reporter->names, gl.renderer);
	context->driver = names_intern(&reporter->names, gl.version);
	context->sizes = gl.sizes;
	context->abilities = gl.abilities;
	context->has_lists = gl.has_lists;
	context->has_disjoint = gl.has_disjoint;
	int viewport[4] = {0};
	if (gl.version[0] != '\0') {
		gl.GetIntegerv(GL_VIEWPORT, viewport);
	}
	context->began_ns = clock_now();
	context->recorder =
	    recorder_create(&gl, &reporter->process->settings.recorder, &context->fast_path,
	                    (struct host){&functions, context}, &half_blocks);
	tracker_start(&context->tracker, context->recorder,
	              (struct size){viewport[0] + viewport[2], viewport[1] + viewport[3]});
	writer_start(&reporter->writer);
	sampling_maintain();
}
