#include "preload/experiment/experiment.h"

#include "preload/experiment/filtering.h"
#include "preload/experiment/lists.h"
#include "preload/experiment/pictures.h"
#include "preload/experiment/stores.h"
#include "preload/experiment/suppress.h"
#include "preload/experiment/targets.h"
#include "preload/experiment/trial.h"
#include "preload/experiment/twins.h"
#include "preload/experiment/variants.h"
#include "util/clock.h"
#include "util/scope.h"

enum work_kind { WORK_DRAW, WORK_CLEAR, WORK_COPY, WORK_DISPATCH, WORK_BARRIER, WORK_KINDS };

/* What a trial takes from one call. */
enum loss { LOSE_NOTHING, LOSE_PIXELS, LOSE_GEOMETRY, LOSE_ALL };

/* The last three take it only from the calls that they select. */
static const enum loss losses[ARM_COUNT][WORK_KINDS] = {
    [ARM_NO_PIXELS] = {LOSE_PIXELS, LOSE_PIXELS},
    [ARM_NO_GEOMETRY] = {LOSE_GEOMETRY, LOSE_PIXELS},
    [ARM_NO_DRAWS] = {LOSE_ALL, LOSE_PIXELS, LOSE_ALL, LOSE_ALL},
    [ARM_DELAYED] = {LOSE_ALL, LOSE_PIXELS, LOSE_ALL, LOSE_ALL},
    [ARM_NO_DISPATCHES] = {[WORK_DISPATCH] = LOSE_ALL},
    [ARM_NO_COPIES] = {[WORK_COPY] = LOSE_ALL},
    [ARM_ITEMS] = {LOSE_ALL, [WORK_DISPATCH] = LOSE_ALL},
    [ARM_PASSES] = {LOSE_ALL, LOSE_PIXELS, LOSE_ALL},
    [ARM_NO_SHADOWS] = {LOSE_ALL, LOSE_PIXELS, LOSE_ALL},
};

/* One call, with what is known of it. */
struct subject {
	const struct call *call;
	const struct item *item;
	enum ability ability;
	enum work_kind kind;
	unsigned spared; /* the fact for which it must keep its pixels, or 0 */
	bool stores;     /* it may, or it decides what another call stores */
};

void experiment_yield_query(const struct context *context, unsigned name) {
	if (context->experiment_gl != NULL && context->experiment_gl->empty_query == name) {
		context->experiment_gl->empty_query = 0;
	}
}

void experiment_yield_target(struct context *context, enum object_kind kind, unsigned name) {
	struct experiment_gl *gl = context->experiment_gl;
	if (!context->in_experiment || name == 0 || !recorder_may_call_gl(context->recorder)) {
		return;
	}
	if (name == (kind == OBJECT_FRAMEBUFFER ? gl->framebuffer : gl->renderbuffer)) {
		coverage_discard(gl);
	}
	if (twins_have_name(gl, kind, name)) {
		twins_delete(gl);
	}
}

void experiment_note_target(const struct context *context, unsigned framebuffer) {
	if (context->in_experiment) {
		context->experiment_gl->names_target = true;
		context->experiment_gl->named_target = framebuffer;
	}
}

void experiment_note_stall(struct context *context, enum stall_kind kind, int64_t ns) {
	trial_note(context->experiment_gl, kind == STALL_READBACK ? FACT_READS_BACK : 0);
	trial_tally.calls_ns += kind != STALL_WAIT ? ns : 0;
}

static enum work_kind kind_of(const struct entry_point *entry) {
	return entry->flags & FLAG_DRAW            ? WORK_DRAW
	       : entry->flags & FLAG_DISPATCH      ? WORK_DISPATCH
	       : entry->flags & FLAG_CLEAR         ? WORK_CLEAR
	       : entry->category == CATEGORY_OTHER ? WORK_COPY
	                                           : WORK_BARRIER;
}

static bool selects_calls(const struct trial_order *order) {
	return order->arm == ARM_ITEMS || order->arm == ARM_PASSES || order->arm == ARM_NO_SHADOWS;
}

static bool has_no_draws(const struct trial_order *order) {
	return order->arm == ARM_NO_DRAWS || order->arm == ARM_DELAYED;
}

static bool is_selected(const struct trial_order *order, const struct item *item) {
	struct selector own = selector_of(item->keys, ~0U);
	bool is = false;
	for (uint32_t i = 0; !is && i < order->selector_count && i < MOST_SELECTORS; i++) {
		is = selector_picks(&order->selectors[i], &own);
	}
	return is;
}

static bool may_change(const struct call *call, unsigned effects) {
	return call->entry->style == CALL_LIST && list_effects & effects;
}

/* A call whose result is needed is always made, whole. To count as left out, it runs on an idle GPU
 * and its time is deducted. */
static enum treatment deduct(struct experiment_gl *gl) {
	gl->Finish();
	gl->deducted_since_ns = clock_now();
	return TREAT_AS_IS;
}

/* Arms that are compared with each other set the same state, and only its values differ. */
static enum treatment take_away(struct experiment_gl *gl, const struct subject *subject,
                                enum loss loss) {
	bool draws = subject->kind == WORK_DRAW;
	bool loses_vertices = loss == LOSE_ALL || loss == LOSE_GEOMETRY;
	bool shrinks = loss == LOSE_GEOMETRY && subject->ability == ABLE_TO_SHRINK;
	if (loses_vertices && !shrinks && subject->ability != ABLE_ONLY_TO_CALL) {
		return TREAT_SKIP;
	}
	struct suppression wanted = {.relaxes_depth = draws && selects_calls(&gl->order)};
	if (draws && subject->ability == ABLE_ONLY_TO_CALL && gl->context->abilities.hides_blocks) {
		wanted.condition = loses_vertices ? CONDITION_FALSE : CONDITION_TRUE;
	}
	if (!selects_calls(&gl->order) || !draws || subject->ability == ABLE_ONLY_TO_CALL) {
		wanted.scissor = loss != LOSE_NOTHING ? BOX_PIXEL : BOX_WIDER;
	}
	struct suppression got = suppress_begin(gl, wanted, subject->call);
	if (got.condition == CONDITION_FALSE) {
		trial_note(gl, FACT_HIDDEN_DRAWS);
	} else if (loss == LOSE_ALL || (loss != LOSE_NOTHING && got.scissor != BOX_PIXEL)) {
		trial_note(gl, FACT_UNHIDDEN_DRAWS);
	}
	return shrinks ? TREAT_SHRINK : TREAT_AS_IS;
}

static enum treatment leave_out(struct experiment_gl *gl, const struct subject *subject) {
	const struct trial_order *order = &gl->order;
	bool is_meant = !selects_calls(order) || is_selected(order, subject->item);
	enum loss loss =
	    is_meant && !order->is_control ? losses[order->arm][subject->kind] : LOSE_NOTHING;
	if (subject->ability == ABLE_TO_CROP && subject->spared == 0 && !subject->stores) {
		return take_away(gl, subject, loss == LOSE_ALL ? LOSE_PIXELS : LOSE_NOTHING);
	}
	if (subject->kind != WORK_DRAW && subject->kind != WORK_CLEAR) {
		trial_note(gl,
		           subject->kind == WORK_DISPATCH && loss == LOSE_ALL ? FACT_DEDUCTED_CALLS : 0);
		return loss == LOSE_ALL ? deduct(gl) : TREAT_AS_IS;
	}
	bool is_alone = loss == LOSE_ALL && selects_calls(order);
	if (subject->stores) {
		trial_note(gl, is_alone               ? FACT_DEDUCTED_CALLS
		               : loss != LOSE_NOTHING ? FACT_STORING_DRAWS
		                                      : 0);
		return is_alone ? deduct(gl) : TREAT_AS_IS;
	}
	if (is_alone && draw_makes_stencil_mask(gl, trial_frame(gl))) {
		return deduct(gl);
	}
	if (order->arm == ARM_NO_SHADOWS && subject->kind == WORK_DRAW && !is_meant &&
	    !(list_effects & LISTS_SET_PROGRAM)) {
		variant_begin(gl, subject->item);
	}
	return take_away(gl, subject, loss);
}

static void halve(struct experiment_gl *gl, const struct subject *subject) {
	struct size target = {subject->item->target_width, subject->item->target_height};
	struct size window = trial_window(gl);
	if (!follows_window(target.width, target.height, window.width, window.height)) {
		return;
	}
	enum box_change change = gl->order.is_control ? BOX_WIDER : BOX_HALF;
	bool draws = subject->kind == WORK_DRAW;
	struct suppression wanted = {
	    .scissor = !draws || suppress_finds_cropping(gl) ? change : BOX_AS_IS,
	    .viewport = draws ? change : BOX_AS_IS,
	    .target = target,
	};
	bool halves = suppress_begin(gl, wanted, subject->call).viewport != BOX_AS_IS;
	trial_note(gl, halves ? FACT_APPLIED : 0);
}

static void try_setting(struct experiment_gl *gl, const struct subject *subject) {
	bool draws = subject->kind == WORK_DRAW;
	bool applies = false;
	if (gl->order.arm == ARM_HALF_SIZE) {
		halve(gl, subject);
	} else if (gl->order.arm == ARM_ONE_SAMPLE && subject->kind != WORK_COPY) {
		applies = !may_change(subject->call, LISTS_SET_TARGET) && twin_divert(gl, subject->item);
	} else if (gl->order.arm == ARM_BILINEAR && draws) {
		applies = !(list_effects & LISTS_SET_SAMPLER) && filtering_begin(gl);
	}
	trial_note(gl, applies ? FACT_APPLIED : 0);
}

/* A call that changes state can be made only once, so it is missing from that frame. */
static enum treatment photograph(struct experiment_gl *gl, const struct subject *subject) {
	if (subject->kind != WORK_DRAW || trial_is_warming(gl) || gl->has_coverage ||
	    !is_selected(&gl->order, subject->item)) {
		return TREAT_AS_IS;
	}
	if (!gl->has_texture) {
		trial_take_picture(gl, picture_of_texture);
		gl->has_texture = true;
	}
	if (subject->stores || may_change(subject->call, LISTS_SET_TARGET)) {
		return TREAT_AS_IS;
	}
	if (subject->ability != ABLE_ONLY_TO_CALL) {
		return TREAT_TWICE;
	}
	coverage_divert(gl);
	return TREAT_AS_IS;
}

bool experiment_before_repeat(struct context *context) {
	return coverage_divert(context->experiment_gl);
}

static bool is_observed(const struct context *context, const struct call *call) {
	const struct bindings *bindings = &context->tracker.bindings;
	return bindings->open_queries > 0 || bindings->modes & (MODE_FEEDBACK | MODE_SELECTION) ||
	       list_effects & LISTS_LEAVE_OBSERVER || may_change(call, LISTS_OBSERVE) ||
	       (half_blocks && call->entry->style != CALL_PLAIN);
}

/* Returns the fact for which a draw, a clear or a copy must keep its pixels, or 0. */
static unsigned judge(struct experiment_gl *gl, struct subject *subject) {
	const struct bindings *bindings = &gl->context->tracker.bindings;
	unsigned framebuffer = gl->names_target ? gl->named_target : bindings->draw_framebuffer;
	unsigned frame = trial_frame(gl);
	bool draws = subject->kind == WORK_DRAW;
	bool stores = draws && draw_may_store(gl);
	subject->stores = target_decides_stores(gl, framebuffer, frame, stores) || stores;
	if (draws) {
		draw_note_stencil(gl, frame);
		trial_note(gl, bindings->modes & MODE_DEPTH_TEST ? FACT_DEPTH_TEST : 0);
	}
	/* Strokes that are missing from an image matter if the program is to run on. */
	bool paints =
	    draws && !gl->context->reporter->process->experiments && suppress_finds_blending(gl);
	return !target_is_redrawn(gl, framebuffer, frame, !paints) ? FACT_KEPT_TARGETS
	       : is_observed(gl->context, subject->call)           ? FACT_OBSERVED_DRAWS
	                                                           : 0;
}

static enum treatment treat(struct experiment_gl *gl, struct subject *subject) {
	enum arm arm = gl->order.arm;
	bool has_target = subject->kind != WORK_DISPATCH && subject->kind != WORK_BARRIER;
	unsigned spared = subject->spared = has_target ? judge(gl, subject) : 0;
	trial_note(gl, subject->kind == WORK_COPY       ? FACT_COPIES
	               : subject->kind == WORK_DISPATCH ? FACT_DISPATCHES
	                                                : spared);
	bool is_setting = arm == ARM_HALF_SIZE || arm == ARM_ONE_SAMPLE || arm == ARM_BILINEAR;
	if (arm == ARM_WATCH || arm == ARM_KEPT_HEAP ||
	    (spared != 0 && (subject->kind != WORK_COPY || is_setting)) ||
	    (subject->item = recorder_identify(gl->context->recorder, subject->call)) == NULL) {
		return TREAT_AS_IS;
	}
	if (is_setting && has_target && !subject->stores) {
		try_setting(gl, subject);
	}
	return is_setting           ? TREAT_AS_IS
	       : arm == ARM_PICTURE ? photograph(gl, subject)
	                            : leave_out(gl, subject);
}

enum treatment experiment_call_begin(struct context *context, const struct call *call,
                                     enum ability ability) {
	NO_CANCELLING();
	struct experiment_gl *gl =
	    recorder_may_call_gl(context->recorder) ? trial_follow(context) : NULL;
	enum treatment treatment = TREAT_AS_IS;
	if (gl != NULL && gl->order.arm != ARM_UNCHANGED) {
		experiment_call_end(context); /* of one that never returned */
		if (trial_tally.calls++ == 0) {
			trial_first_call(gl);
		}
		trial_tally.vertices += work_vertices(call->work);
		gl->timed_since_ns = has_no_draws(&gl->order) ? clock_now() : 0;
		treatment = treat(gl, &(struct subject){call, .ability = ability, kind_of(call->entry)});
	}
	if (gl != NULL) {
		gl->names_target = false;
		trial_tally.has_drawn |= call->entry->flags & FLAG_DRAW;
	}
	if (may_change(call, LISTS_SET_RASTER)) {
		forget_raster(&context->tracker);
	}
	return treatment;
}

void experiment_call_end(struct context *context) {
	struct experiment_gl *gl = context->experiment_gl;
	if (gl == NULL || !recorder_may_call_gl(context->recorder)) {
		return;
	}
	NO_CANCELLING();
	suppress_end(gl);
	coverage_restore(gl);
	twin_restore(gl);
	filtering_end(gl);
	variant_end(gl);
	if (gl->deducted_since_ns != 0) {
		gl->Finish();
		trial_deduct(gl, clock_now() - gl->deducted_since_ns);
	}
	if (gl->timed_since_ns != 0) {
		trial_tally.calls_ns += (gl->deducted_since_ns ?: clock_now()) - gl->timed_since_ns;
	}
	gl->timed_since_ns = gl->deducted_since_ns = 0;
}

/* NULL if there is nothing to do, or it cannot be done now. */
static struct experiment_gl *settle(struct context *context) {
	experiment_call_end(context);
	return recorder_may_call_gl(context->recorder) ? trial_follow(context) : NULL;
}

void experiment_before_switch(struct context *context) {
	NO_CANCELLING();
	struct experiment_gl *gl = settle(context);
	if (gl != NULL) {
		trial_take_picture(gl, picture_of_coverage);
		trial_flushed(gl);
	}
}

void experiment_before_boundary(struct context *context, enum boundary kind) {
	NO_CANCELLING();
	struct experiment_gl *gl = settle(context);
	if (gl == NULL) {
		return;
	}
	twins_resolve(gl, trial_frame(gl));
	trial_flushed(gl);
	if (kind == BOUNDARY_SWAP) {
		trial_take_picture(gl, picture_of_coverage);
		trial_before_swap(gl);
	}
}

void experiment_after_swap(struct context *context) {
	if (recorder_may_call_gl(context->recorder)) {
		NO_CANCELLING();
		trial_after_swap(context);
	}
}
