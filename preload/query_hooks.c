#include "preload/query_hooks.h"

#include "preload/track/bindings.h"

unsigned query_hide(const struct context *context, unsigned name) {
	return recorder_owns_query(context->recorder, name) ? 0 : name;
}

int queries_delete_around_ours(const struct hook *hook, int count, const unsigned *names) {
	const struct recorder *recorder = hook->context->recorder;
	bool any_ours = false;
	for (int i = 0; names != NULL && i < count; i++) {
		experiment_yield_query(hook->context, names[i]);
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
