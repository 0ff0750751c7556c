#include "preload/list_hooks.h"

#include "preload/experiment/lists.h"
#include "preload/track/bindings.h"

void list_begin(struct context *context, unsigned list, unsigned mode) {
	if (list != 0 && (mode == GL_COMPILE || mode == GL_COMPILE_AND_EXECUTE) && context->has_lists) {
		context->in_list = true;
		recorder_list_begin(context->recorder, mode == GL_COMPILE_AND_EXECUTE);
		tracker_set_compiling(&context->tracker, recorder_is_only_compiling(context->recorder));
	}
}

void list_end(struct context *context) {
	context->in_list = false;
	list_close_brackets(context);
	recorder_list_end(context->recorder);
	tracker_set_compiling(&context->tracker, recorder_is_only_compiling(context->recorder));
}
