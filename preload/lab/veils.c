#include "preload/lab/veils.h"

/* Where there are several viewports, only the first is touched, as only that one is read. */
static void set_scissor(const struct bench *bench, struct scissor scissor) {
	const GLint *box = scissor.box;
	if (bench_has(bench, 41, NEVER)) {
		bench->gl.ScissorIndexed(0, box[0], box[1], box[2], box[3]);
		(scissor.enabled ? bench->gl.Enablei : bench->gl.Disablei)(GL_SCISSOR_TEST, 0);
	} else {
		bench->gl.Scissor(box[0], box[1], box[2], box[3]);
		bench_switch(bench, GL_SCISSOR_TEST, scissor.enabled);
	}
}

/* Asking at every draw would make a threaded driver wait. */
static void learn_scissor(struct bench *bench) {
	unsigned changes = bench->context->tracker.bindings.scissor_changes;
	if (bench->scissor_changes != changes) {
		bench->gl.GetIntegerv(GL_SCISSOR_BOX, bench->scissor.box);
		bench->scissor.enabled = bench->gl.IsEnabled(GL_SCISSOR_TEST);
		bench->scissor_changes = changes;
	}
}

static void begin_false_condition(struct bench *bench) {
	if (bench->empty_query == 0) {
		bench->gl.GenQueries(1, &bench->empty_query);
		bench->gl.BeginQuery(GL_SAMPLES_PASSED, bench->empty_query);
		bench->gl.EndQuery(GL_SAMPLES_PASSED);
	}
	bench->gl.BeginConditionalRender(bench->empty_query, GL_QUERY_WAIT);
}

enum veil veil_draw(struct bench *bench, enum veil wanted, bool call_sets_scissor) {
	unsigned modes = bench->context->tracker.bindings.modes;
	if (wanted == VEIL_CONDITION && bench_has(bench, 30, NEVER) && !(modes & MODE_CONDITIONAL)) {
		begin_false_condition(bench);
		return VEIL_CONDITION;
	}
	if (wanted == VEIL_NONE || call_sets_scissor ||
	    (modes & MODE_MANY_SCISSORS && !bench_has(bench, 41, NEVER))) {
		return VEIL_NONE;
	}
	learn_scissor(bench);
	set_scissor(bench, (struct scissor){{0, 0, 1, 1}, true});
	return VEIL_SCISSOR;
}

void veil_lift(struct bench *bench, enum veil veil) {
	if (veil == VEIL_CONDITION) {
		bench->gl.EndConditionalRender();
	} else if (veil == VEIL_SCISSOR) {
		set_scissor(bench, bench->scissor);
	}
}
