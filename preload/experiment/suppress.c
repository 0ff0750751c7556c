#include "preload/experiment/suppress.h"

#include "preload/experiment/lists.h"

#define WHOLE_SIDE (1 << 15)

/* Then each viewport has a box and a scissor of its own. */
static bool is_indexed(const struct experiment_gl *gl) {
	return gl->context->tracker.bindings.modes & MODE_INDEXED_BOXES ||
	       list_effects & LISTS_INDEX_BOXES;
}

static bool can_set_boxes(const struct experiment_gl *gl) {
	return !is_indexed(gl) || experiment_gl_has(gl, 41, NEVER);
}

/* Asking at every draw would make a threaded driver wait, so the tracker follows what it can. */
static void learn_raster(struct experiment_gl *gl) {
	struct raster *raster = &gl->context->tracker.bindings.raster;
	bool indexed = is_indexed(gl) && can_set_boxes(gl);
	if (!raster->is_known) {
		gl->GetIntegerv(GL_VIEWPORT, raster->viewport);
		gl->GetIntegerv(GL_SCISSOR_BOX, raster->scissor);
		raster->scissors = gl->IsEnabled(GL_SCISSOR_TEST);
		raster->blends = gl->IsEnabled(GL_BLEND);
		raster->depth_test = (GLenum)experiment_gl_integer(gl, GL_DEPTH_FUNC);
	}
	gl->box_count = indexed ? MAX_VIEWPORTS : 1;
	for (GLuint i = 0; indexed && !raster->is_known && i < MAX_VIEWPORTS; i++) {
		gl->GetFloati_v(GL_VIEWPORT, i, gl->boxes[i].viewport);
		gl->GetIntegeri_v(GL_SCISSOR_BOX, i, gl->boxes[i].scissor);
		gl->boxes[i].scissors = gl->IsEnabledi(GL_SCISSOR_TEST, i);
	}
	for (int i = 0; !indexed && i < 4; i++) {
		gl->boxes->viewport[i] = (GLfloat)raster->viewport[i];
		gl->boxes->scissor[i] = raster->scissor[i];
		gl->boxes->scissors = raster->scissors;
	}
	raster->is_known = true;
}

bool suppress_finds_blending(struct experiment_gl *gl) {
	learn_raster(gl);
	return gl->context->tracker.bindings.raster.blends;
}

bool suppress_finds_cropping(struct experiment_gl *gl) {
	const struct raster *raster = &gl->context->tracker.bindings.raster;
	learn_raster(gl);
	bool covers = raster->scissor[0] == 0 && raster->scissor[1] == 0 &&
	              memcmp(raster->scissor, raster->viewport, sizeof(raster->scissor)) == 0;
	return gl->box_count > 1 || (raster->scissors && !covers);
}

static struct boxes with_scissor(struct boxes boxes, enum box_change change, struct size target) {
	GLint *box = boxes.scissor;
	if (change == BOX_AS_IS) {
		return boxes;
	}
	if (!boxes.scissors) {
		target = change == BOX_HALF ? target : (struct size){WHOLE_SIDE, WHOLE_SIDE};
		memcpy(box, (GLint[]){0, 0, target.width, target.height}, sizeof(boxes.scissor));
	}
	for (int i = 0; i < 4; i++) {
		bool is_side = i >= 2;
		box[i] = change == BOX_PIXEL  ? is_side
		         : change == BOX_HALF ? box[i] / 2
		                              : box[i] + (is_side && box[i] < INT32_MAX);
	}
	boxes.scissors = true;
	return boxes;
}

static void set_scissors(const struct experiment_gl *gl, enum box_change change) {
	for (GLuint i = 0; i < gl->box_count; i++) {
		struct boxes boxes = with_scissor(gl->boxes[i], change, gl->suppression.target);
		const GLint *box = boxes.scissor;
		if (gl->box_count > 1) {
			gl->ScissorIndexed(i, box[0], box[1], box[2], box[3]);
			(boxes.scissors ? gl->Enablei : gl->Disablei)(GL_SCISSOR_TEST, i);
		} else {
			gl->Scissor(box[0], box[1], box[2], box[3]);
			experiment_gl_switch(gl, GL_SCISSOR_TEST, boxes.scissors);
		}
	}
}

static void set_viewports(const struct experiment_gl *gl, enum box_change change) {
	for (GLuint i = 0; i < gl->box_count; i++) {
		GLfloat box[4];
		for (int j = 0; j < 4; j++) {
			box[j] = gl->boxes[i].viewport[j] / (change == BOX_HALF ? 2.0F : 1) +
			         (GLfloat)(change == BOX_WIDER && j == 2);
		}
		if (gl->box_count > 1) {
			gl->ViewportIndexedfv(i, box);
		} else {
			gl->Viewport((GLint)box[0], (GLint)box[1], (GLint)box[2], (GLint)box[3]);
		}
	}
}

static void begin_condition(struct experiment_gl *gl, enum condition condition) {
	if (gl->empty_query == 0) {
		gl->GenQueries(1, &gl->empty_query);
		gl->BeginQuery(GL_SAMPLES_PASSED, gl->empty_query);
		gl->EndQuery(GL_SAMPLES_PASSED);
	}
	gl->BeginConditionalRender(gl->empty_query, condition == CONDITION_TRUE ? GL_QUERY_WAIT_INVERTED
	                                                                        : GL_QUERY_WAIT);
}

static bool can_set_condition(const struct experiment_gl *gl, enum condition condition) {
	return experiment_gl_has(gl, condition == CONDITION_TRUE ? 45 : 30, NEVER) &&
	       !(gl->context->tracker.bindings.modes & MODE_CONDITIONAL);
}

struct suppression suppress_begin(struct experiment_gl *gl, struct suppression wanted,
                                  const struct call *call) {
	const struct raster *raster = &gl->context->tracker.bindings.raster;
	unsigned effects = call != NULL && call->entry->style == CALL_LIST ? list_effects : 0;
	learn_raster(gl);
	if (effects & LISTS_SET_SCISSOR || !can_set_boxes(gl)) {
		wanted.scissor = BOX_AS_IS;
	}
	if (effects & LISTS_SET_VIEWPORT || !can_set_boxes(gl)) {
		wanted.viewport = BOX_AS_IS;
	}
	if (!can_set_condition(gl, wanted.condition)) {
		wanted.condition = CONDITION_NONE;
	}
	wanted.relaxes_depth &= raster->depth_test == GL_EQUAL && !(effects & LISTS_SET_DEPTH);
	gl->suppression = wanted;
	if (wanted.scissor != BOX_AS_IS) {
		set_scissors(gl, wanted.scissor);
	}
	if (wanted.viewport != BOX_AS_IS) {
		set_viewports(gl, wanted.viewport);
	}
	if (wanted.relaxes_depth) {
		gl->DepthFunc(raster->is_reversed ? GL_GEQUAL : GL_LEQUAL);
	}
	if (wanted.condition != CONDITION_NONE) {
		begin_condition(gl, wanted.condition);
	}
	return wanted;
}

void suppress_end(struct experiment_gl *gl) {
	if (gl->suppression.condition != CONDITION_NONE) {
		gl->EndConditionalRender();
	}
	if (gl->suppression.relaxes_depth) {
		gl->DepthFunc(GL_EQUAL);
	}
	if (gl->suppression.viewport != BOX_AS_IS) {
		set_viewports(gl, BOX_AS_IS);
	}
	if (gl->suppression.scissor != BOX_AS_IS) {
		set_scissors(gl, BOX_AS_IS);
	}
	gl->suppression = (struct suppression){0};
}
