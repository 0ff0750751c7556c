#ifndef PRELOAD_EXPERIMENT_EXPERIMENT_H
#define PRELOAD_EXPERIMENT_EXPERIMENT_H

/* Does to each call what the trial of `glprof why` asks for, on any thread. All of it needs a
 * current context with a recorder. */

#include "preload/window/context.h"

/* What a hook can do to its call. */
enum ability {
	ABLE_ONLY_TO_CALL, /* it changes state too, or has a result */
	ABLE_TO_CROP,      /* a copy, by the scissor */
	ABLE_TO_SKIP,
	ABLE_TO_SHRINK, /* its count of vertices, and also to skip */
};

enum treatment {
	TREAT_AS_IS,
	TREAT_SKIP,
	TREAT_SHRINK,
	TREAT_TWICE, /* with experiment_before_repeat() in between */
};

#define SHRUNK_VERTICES 4

/* Unless this holds, none of the following need be called. */
static inline bool experiment_concerns(const struct context *context) {
	return context->in_experiment || context->reporter->captures.is_study_wanted;
}

/* Before the recorder hears of a call that makes the GPU work. */
enum treatment experiment_call_begin(struct context *context, const struct call *call,
                                     enum ability ability);

/* Returns false if the call is not to be made again after all. */
bool experiment_before_repeat(struct context *context);

/* After the recorder has heard of its end, or of glEnd. */
void experiment_call_end(struct context *context);

void experiment_before_switch(struct context *context);
void experiment_before_boundary(struct context *context, enum boundary kind);
void experiment_after_swap(struct context *context);

/* After a call that the program had to wait for. */
void experiment_note_stall(struct context *context, enum stall_kind kind, int64_t ns);

/* The program takes that query name for itself. Safe without `why`. */
void experiment_yield_query(const struct context *context, unsigned name);

/* The same for the name of a framebuffer or a renderbuffer that it is about to bind. */
void experiment_yield_target(struct context *context, enum object_kind kind, unsigned name);

/* The call that begins next names a framebuffer of its own. Safe without `why`. */
void experiment_note_target(const struct context *context, unsigned framebuffer);

#endif
