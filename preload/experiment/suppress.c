#include "preload/experiment/suppress.h"

/* Where there are several viewports, only the first is touched, as only that one is read. */
static void set_scissor(const struct experiment_gl *gl, struct scissor scissor) {
	const GLint *box = scissor.box;
	if (experiment_gl_has(gl, 41, NEVER)) {
		gl->ScissorIndexed(0, box[0], box[1], box[2], box[3]);
		(scissor.enabled ? gl->Enablei : gl->Disablei)(GL_SCISSOR_TEST, 0);
	} else {
		gl->Scissor(box[0], box[1], box[2], box[3]);
		experiment_gl_switch(gl, GL_SCISSOR_TEST, scissor.enabled);
	}
}

/* Asking at every draw would make a threaded driver wait. */
static void learn_scissor(struct experiment_gl *gl) {
	unsigned changes = gl->context->tracker.bindings.scissor_changes;
	if (gl->scissor_changes != changes) {
		gl->GetIntegerv(GL_SCISSOR_BOX, gl->scissor.box);
		gl->scissor.enabled = gl->IsEnabled(GL_SCISSOR_TEST);
		gl->scissor_changes = changes;
	}
}

static void begin_false_condition(struct experiment_gl *gl) {
	if (gl->empty_query == 0) {
		gl->GenQueries(1, &gl->empty_query);
		gl->BeginQuery(GL_SAMPLES_PASSED, gl->empty_query);
		gl->EndQuery(GL_SAMPLES_PASSED);
	}
	gl->BeginConditionalRender(gl->empty_query, GL_QUERY_WAIT);
}

enum suppression suppress_begin(struct experiment_gl *gl, enum suppression wanted,
                                bool call_sets_scissor) {
	unsigned modes = gl->context->tracker.bindings.modes;
	if (wanted == SUPPRESS_CONDITION && experiment_gl_has(gl, 30, NEVER) &&
	    !(modes & MODE_CONDITIONAL)) {
		begin_false_condition(gl);
		return SUPPRESS_CONDITION;
	}
	if (wanted == SUPPRESS_NONE || call_sets_scissor ||
	    (modes & MODE_MANY_SCISSORS && !experiment_gl_has(gl, 41, NEVER))) {
		return SUPPRESS_NONE;
	}
	learn_scissor(gl);
	set_scissor(gl, (struct scissor){{0, 0, 1, 1}, true});
	return SUPPRESS_SCISSOR;
}

void suppress_end(struct experiment_gl *gl, enum suppression suppression) {
	if (suppression == SUPPRESS_CONDITION) {
		gl->EndConditionalRender();
	} else if (suppression == SUPPRESS_SCISSOR) {
		set_scissor(gl, gl->scissor);
	}
}
