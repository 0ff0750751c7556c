#include "preload/experiment/experiment.h"

#include <sys/syscall.h>

#include "preload/base/launcher.h"
#include "preload/base/usage.h"
#include "preload/experiment/lists.h"
#include "preload/experiment/pictures.h"
#include "preload/experiment/stores.h"
#include "preload/experiment/suppress.h"
#include "preload/experiment/targets.h"
#include "util/clock.h"
#include "util/scope.h"

#define FRAMES_TO_RETRY 60

/* All zero is ready to ask for an order. */
struct running_trial {
	struct trial_order order;
	struct trial_result result;
	struct buffer pictures;
	bool has_texture;
	int64_t swap_began_cpu_ns;
	int64_t deducted_ns; /* of calls that were made, but count as left out */
	/* For the call that is being made. */
	enum suppression suppression;
	bool diverted;
	struct diversion diversion;
	int64_t hidden_since_ns;   /* 0 unless its time goes to the driver */
	int64_t deducted_since_ns; /* 0 unless it is taken off the trial */
	bool names_target;
	unsigned named_target;
};

static __thread __attribute__((tls_model("initial-exec"))) struct running_trial trial;
static __thread __attribute__((tls_model("initial-exec"))) unsigned swaps;
static atomic_bool others_draw;

void experiment_yield_query(const struct context *context, unsigned name) {
	if (context->experiment_gl != NULL && context->experiment_gl->empty_query == name) {
		context->experiment_gl->empty_query = 0;
	}
}

void experiment_note_target(unsigned framebuffer) {
	trial.names_target = true;
	trial.named_target = framebuffer;
}

void experiment_note_stall(enum stall_kind kind, int64_t ns) {
	trial.result.facts |= kind == STALL_READBACK ? FACT_READS_BACK : 0;
	trial.result.driver_ns += kind != STALL_WAIT && kind != STALL_READBACK ? ns : 0;
}

static struct size picture_size_of_order(void) {
	return (struct size){trial.order.width, trial.order.height};
}

/* What a trial takes from one call. */
enum loss { LOSE_NOTHING, LOSE_PIXELS, LOSE_GEOMETRY, LOSE_ALL };

static enum loss loss_of(const struct call *call, const struct item *item) {
	bool draws = call->entry->flags & FLAG_DRAW;
	bool dispatches = call->entry->flags & FLAG_DISPATCH;
	bool fills = draws || call->entry->category == CATEGORY_OTHER;
	enum key key = trial.order.arm == ARM_ITEMS ? KEY_PROGRAM : KEY_TARGET;
	switch (trial.order.arm) {
	case ARM_NO_PIXELS:
		return fills ? LOSE_PIXELS : LOSE_NOTHING;
	case ARM_NO_GEOMETRY:
		return draws ? LOSE_GEOMETRY : fills ? LOSE_PIXELS : LOSE_NOTHING;
	case ARM_NO_DRAWS:
		return draws ? LOSE_ALL : fills ? LOSE_PIXELS : LOSE_NOTHING;
	case ARM_NO_DISPATCHES:
		return dispatches ? LOSE_ALL : LOSE_NOTHING;
	case ARM_ITEMS:
	case ARM_PASSES:
		if (!trial_leaves_out(trial.order.seed, trial_key(item->keys[key]))) {
			return LOSE_NOTHING;
		}
		return draws || dispatches ? LOSE_ALL : fills ? LOSE_PIXELS : LOSE_NOTHING;
	default:
		return LOSE_NOTHING;
	}
}

/* A call that may store is always made, whole. Where it is one of the things that a trial leaves
 * out, it runs on an idle GPU and its time is deducted. */
static void keep_whole(const struct experiment_gl *gl, enum loss loss) {
	if (loss == LOSE_ALL && trial.order.arm != ARM_NO_DRAWS) {
		trial.result.facts |= FACT_DEDUCTED_CALLS;
		gl->Finish();
		trial.deducted_since_ns = clock_now();
	} else if (loss != LOSE_NOTHING) {
		trial.result.facts |= FACT_STORING_DRAWS;
	}
}

static enum treatment take_away(struct experiment_gl *gl, const struct call *call,
                                enum ability ability, enum loss loss) {
	if (loss == LOSE_ALL && ability != ABLE_ONLY_TO_CALL) {
		return TREAT_SKIP;
	}
	bool shrinks = loss == LOSE_GEOMETRY && ability == ABLE_TO_SHRINK;
	bool can_hide = ability != ABLE_ONLY_TO_CALL || gl->context->abilities.hides_blocks;
	enum suppression wanted = loss == LOSE_NOTHING                          ? SUPPRESS_NONE
	                          : loss == LOSE_PIXELS || shrinks || !can_hide ? SUPPRESS_SCISSOR
	                                                                        : SUPPRESS_CONDITION;
	trial.suppression = suppress_begin(
	    gl, wanted, call->entry->style == CALL_LIST && list_effects & LISTS_SET_SCISSOR);
	trial.result.facts |=
	    wanted != SUPPRESS_NONE && trial.suppression == SUPPRESS_NONE ? FACT_UNHIDDEN_DRAWS : 0;
	if (loss == LOSE_ALL) {
		trial.result.facts |=
		    trial.suppression == SUPPRESS_CONDITION ? FACT_HIDDEN_DRAWS : FACT_UNHIDDEN_DRAWS;
		trial.hidden_since_ns = clock_now();
	}
	return shrinks ? TREAT_SHRINK : TREAT_AS_IS;
}

/* A call that changes state can be made only once, so it is missing from that frame. */
static enum treatment photograph(struct experiment_gl *gl, const struct call *call,
                                 const struct item *item, enum ability ability, bool stores) {
	const struct trial_order *order = &trial.order;
	if (!(call->entry->flags & FLAG_DRAW) || trial_key(item->keys[KEY_TARGET]) != order->target ||
	    (order->item != 0 && trial_key(item->keys[KEY_PROGRAM]) != order->item)) {
		return TREAT_AS_IS;
	}
	if (order->item != 0 && !trial.has_texture) {
		picture_of_texture(&trial.pictures, gl);
		trial.has_texture = true;
	}
	if (stores || (call->entry->style == CALL_LIST && list_effects & LISTS_SET_TARGET)) {
		return TREAT_AS_IS;
	}
	if (ability != ABLE_ONLY_TO_CALL) {
		return TREAT_TWICE;
	}
	experiment_before_repeat(gl->context);
	return TREAT_AS_IS;
}

bool experiment_before_repeat(struct context *context) {
	trial.diverted =
	    coverage_divert(context->experiment_gl, picture_size_of_order(), &trial.diversion);
	return trial.diverted;
}

/* A context that never swaps would else record a frame that is partly altered. */
static void follow_captures(struct experiment_gl *gl) {
	bool suspended = gl->context->reporter->captures.suspended;
	if (gl->suspended != suspended) {
		gl->suspended = suspended;
		recorder_switch_capture(gl->context->recorder);
	}
}

static bool is_observed(const struct context *context, const struct call *call) {
	const struct bindings *bindings = &context->tracker.bindings;
	unsigned effects = LISTS_LEAVE_OBSERVER | (call->entry->style == CALL_LIST ? LISTS_OBSERVE : 0);
	return bindings->open_queries > 0 || bindings->modes & (MODE_FEEDBACK | MODE_SELECTION) ||
	       list_effects & effects || (half_blocks && call->entry->style != CALL_PLAIN);
}

/* Returns the fact for which a call that is no dispatch must be left alone, or 0. `stores` is set
 * if it may store, or decides what another does. */
static unsigned judge(struct experiment_gl *gl, const struct call *call, bool *stores) {
	struct context *context = gl->context;
	unsigned framebuffer =
	    trial.names_target ? trial.named_target : context->tracker.bindings.draw_framebuffer;
	bool draws = call->entry->flags & FLAG_DRAW;
	trial.names_target = false;
	*stores = draws && draw_may_store(context);
	if (draws || call->entry->category == CATEGORY_OTHER) {
		*stores |= target_decides_stores(gl, framebuffer, swaps, *stores);
		if (!target_is_redrawn(gl, framebuffer, swaps)) {
			return FACT_KEPT_TARGETS;
		}
	}
	return is_observed(context, call) ? FACT_OBSERVED_DRAWS : 0;
}

enum treatment experiment_call_begin(struct context *context, const struct call *call,
                                     enum ability ability) {
	NO_CANCELLING();
	context->tracker.bindings.scissor_changes +=
	    call->entry->style == CALL_LIST && list_effects & LISTS_SET_SCISSOR;
	struct experiment_gl *gl =
	    recorder_may_call_gl(context->recorder) ? experiment_gl_of(context) : NULL;
	if (gl == NULL) {
		return TREAT_AS_IS;
	}
	experiment_call_end(context); /* of one that never returned */
	follow_captures(gl);
	if (gl->suspended && trial.order.arm == ARM_WATCH && call->entry->category <= CATEGORY_RENDER) {
		others_draw = true;
	}
	bool dispatches = call->entry->flags & FLAG_DISPATCH;
	bool stores = true;
	unsigned spared = dispatches ? 0 : judge(gl, call, &stores);
	trial.result.facts |= spared | (dispatches ? FACT_DISPATCHES : 0);
	if (spared != 0 || trial.order.arm == ARM_WATCH) {
		return TREAT_AS_IS;
	}
	/* In every arm, so that all bear its cost. */
	const struct item *item = recorder_identify(context->recorder, call);
	if (item == NULL) {
		return TREAT_AS_IS;
	}
	if (trial.order.arm == ARM_PICTURE) {
		return photograph(gl, call, item, ability, stores);
	}
	enum loss loss = loss_of(call, item);
	if (stores) {
		keep_whole(gl, loss);
		return TREAT_AS_IS;
	}
	return take_away(gl, call, ability, loss);
}

void experiment_call_end(struct context *context) {
	if (context->experiment_gl == NULL || !recorder_may_call_gl(context->recorder)) {
		return;
	}
	NO_CANCELLING();
	suppress_end(context->experiment_gl, trial.suppression);
	if (trial.diverted) {
		coverage_restore(context->experiment_gl, &trial.diversion);
	}
	if (trial.hidden_since_ns != 0) {
		trial.result.driver_ns += clock_now() - trial.hidden_since_ns;
	}
	if (trial.deducted_since_ns != 0) {
		context->experiment_gl->Finish();
		trial.deducted_ns += clock_now() - trial.deducted_since_ns;
	}
	trial.suppression = SUPPRESS_NONE;
	trial.diverted = false;
	trial.hidden_since_ns = trial.deducted_since_ns = 0;
}

void experiment_before_switch(struct context *context) {
	if (context->experiment_gl != NULL && recorder_may_call_gl(context->recorder)) {
		NO_CANCELLING();
		experiment_call_end(context);
		picture_of_coverage(&trial.pictures, context->experiment_gl, picture_size_of_order());
	}
}

void experiment_before_swap(struct context *context) {
	experiment_before_switch(context);
	if (trial.order.arm == ARM_PICTURE && recorder_may_call_gl(context->recorder) &&
	    experiment_gl_of(context) != NULL) {
		NO_CANCELLING();
		picture_of_window(&trial.pictures, context->experiment_gl);
	}
	trial.swap_began_cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* Without an answer, the program runs on unaltered. */
static struct trial_order exchange(const struct process *process) {
	struct trial_order order = {.arm = ARM_WATCH, .frames = FRAMES_TO_RETRY};
	SCOPED struct buffer bytes = {0};
	struct message reply = {0};
	trial.result.thread = (uint64_t)getpid() << 32 | (uint64_t)syscall(SYS_gettid);
	trial.result.facts |= others_draw ? FACT_OTHER_THREADS : 0;
	buffer_add(&bytes, &trial.result, sizeof(trial.result));
	buffer_add(&bytes, trial.pictures.items, trial.pictures.count);
	if (launcher_send(process, MESSAGE_TRIAL, bytes.items, bytes.count, -1, &reply) &&
	    reply.bytes.count == sizeof(order)) {
		memcpy(&order, reply.bytes.items, sizeof(order));
	}
	array_finish(&reply.bytes);
	array_finish(&trial.pictures);
	return order;
}

/* `result` holds absolute readings until stop_clocks() turns them into durations. */
static void start_clocks(struct trial_result *result, const struct process *process) {
	int64_t waited_ns = usage_queue_wait_ns();
	result->busy_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID) + waited_ns;
	result->own_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) + waited_ns;
	result->start_ns = clock_now() - process->started_ns;
	result->driver_ns = trial.deducted_ns = 0;
}

static void stop_clocks(struct trial_result *result, const struct process *process) {
	result->wall_ns = clock_now() - process->started_ns - result->start_ns - trial.deducted_ns;
	int64_t waited_ns = usage_queue_wait_ns();
	result->busy_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID) + waited_ns - result->busy_ns;
	result->own_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) + waited_ns - result->own_ns;
}

/* A trial begins and ends with an idle GPU, so that it has all its own work and no other. */
void experiment_after_swap(struct context *context) {
	struct trial_result *result = &trial.result;
	result->driver_ns += clock_read(CLOCK_THREAD_CPUTIME_ID) - trial.swap_began_cpu_ns;
	swaps++;
	bool leads = trial.order.has_lead && result->lead_ns == 0;
	result->frames += !leads;
	if ((!leads && result->frames < trial.order.frames) ||
	    !recorder_may_call_gl(context->recorder) || experiment_gl_of(context) == NULL) {
		return;
	}
	NO_CANCELLING();
	struct reporter *reporter = context->reporter;
	bool was_altered = trial.order.arm != ARM_WATCH;
	if (was_altered) {
		context->experiment_gl->Finish();
	}
	stop_clocks(result, reporter->process);
	if (leads) {
		result->lead_ns = max64(result->wall_ns, 1);
		start_clocks(result, reporter->process);
		return;
	}
	trial = (struct running_trial){.order = exchange(reporter->process)};
	if (was_altered != (trial.order.arm != ARM_WATCH)) {
		reporter->captures.suspended = !was_altered;
		context->experiment_gl->Finish();
	}
	follow_captures(context->experiment_gl);
	recorder_restart_clock(context->recorder);
	result->first_frame = reporter->captures.next_frame;
	start_clocks(result, reporter->process);
}
