#include "preload/conceal.h"

#include "preload/lab/lists.h"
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

unsigned query_hide(const struct context *context, unsigned name) {
	return recorder_owns_query(context->recorder, name) ? 0 : name;
}

int queries_delete_around_ours(const struct hook *hook, int count, const unsigned *names) {
	const struct recorder *recorder = hook->context->recorder;
	bool any_ours = false;
	for (int i = 0; names != NULL && i < count; i++) {
		lab_yield_query(hook->context, names[i]);
		any_ours |= recorder_owns_query(recorder, names[i]);
	}
	for (int i = 0; any_ours && i < count; i++) {
		if (!recorder_owns_query(recorder, names[i])) {
			((void (*)(int, const unsigned *))hook->real)(1, &names[i]);
		}
	}
	return any_ours ? 0 : count;
}

bool disjoint_to_show(struct context *context, bool disjoint) {
	return context->has_disjoint && recorder_share_disjoint(context->recorder, disjoint);
}

void multiview_note(struct context *context, int views) {
	if (views > 1) {
		recorder_note_multiview(context->recorder);
		set_mode(&context->tracker, MODE_MULTIVIEW, true);
	}
}
