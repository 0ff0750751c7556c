#ifndef PRELOAD_HANDLERS_H
#define PRELOAD_HANDLERS_H

/* Everything that the clauses of hooks.list may name. */

#include <GL/gl.h>

#include "preload/experiment/lists.h"
#include "preload/experiment/stores.h"
#include "preload/experiment/targets.h"
#include "preload/hook.h"
#include "preload/imports.h"
#include "preload/list_hooks.h"
#include "preload/lookup.h"
#include "preload/query_hooks.h"
#include "preload/track/groups.h"
#include "preload/track/programs.h"
#include "preload/track/resources.h"
#include "preload/track/targets.h"
#include "preload/track/uploads.h"
#include "preload/window/current.h"
#include "preload/window/lifetime.h"

/* Bytes from which the driver may start on an upload at once, ahead of our stamp. */
#define LARGE_UPLOAD (64 << 10)

typedef unsigned long xid;

static inline bool is_large_image(GLsizei width, GLsizei height, GLsizei depth) {
	return (double)width * height * depth * 4 >= LARGE_UPLOAD;
}

/* With a pixel buffer, the GPU does the copying. A small copy is left in the run around it, since
 * programs make those between any two draws. */
static inline bool copies_on_gpu(struct tracker *tracker, GLenum buffer, bool large) {
	return large && bound_buffer(tracker, buffer) != 0;
}

static inline void attach(struct context *context, unsigned framebuffer, GLenum point,
                          enum object_kind kind, unsigned name, int level, int layer) {
	framebuffer_attach(&context->tracker, framebuffer, point, kind, name, level);
	target_attach(context, framebuffer, point, kind, name, (uint64_t)level << 32 | (unsigned)layer);
}

#define NOTE_IF_LISTED(effect) \
	do { \
		if (thread.context != NULL && thread.context->in_list) { \
			list_effects |= (effect); \
		} \
	} while (0)
#define ATTRIBUTES(step) list_bracket(thread.context, BRACKET_ATTRIBUTES, step)
#define OBSERVER(step) list_bracket(thread.context, BRACKET_OBSERVER, step)

static inline unsigned effect_of_capability(GLenum capability) {
	return capability == GL_SCISSOR_TEST   ? LISTS_SET_SCISSOR
	       : capability == GL_STENCIL_TEST ? LISTS_SET_TARGET
	                                       : 0;
}

/* One below 0 allows a late frame to tear, and waits just as long otherwise. */
static inline void note_swap_interval(const struct hook *hook, int interval) {
	if (hook->context != NULL) {
		hook->context->swap_interval = llabs(interval);
	}
}

static inline int64_t work_sum(const GLsizei *counts, GLsizei draws) {
	int64_t sum = 0;
	for (GLsizei i = 0; counts != NULL && i < draws; i++) {
		sum += counts[i];
	}
	return sum;
}

#endif
