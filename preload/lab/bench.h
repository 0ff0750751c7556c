#ifndef PRELOAD_LAB_BENCH_H
#define PRELOAD_LAB_BENCH_H

/* What experiments have in one context: its GL functions, and their own objects. */

#include <GL/gl.h>

#include "preload/window/context.h"

/* Each may be called only in a version that has it. */
#define BENCH_FUNCTIONS(X) \
	X(Enable) \
	X(Disable) \
	X(IsEnabled) \
	X(GetIntegerv) \
	X(Scissor) \
	X(Finish) \
	X(PixelStorei) \
	X(ReadPixels) \
	X(ActiveTexture) \
	X(GetTexImage) \
	X(GetTexLevelParameteriv) \
	X(DrawBuffer) \
	X(ReadBuffer) \
	X(Enablei) \
	X(Disablei) \
	X(ScissorIndexed) \
	X(GenQueries) \
	X(BeginQuery) \
	X(EndQuery) \
	X(BeginConditionalRender) \
	X(EndConditionalRender) \
	X(BindBuffer) \
	X(GenFramebuffers) \
	X(BindFramebuffer) \
	X(DeleteFramebuffers) \
	X(FramebufferRenderbuffer) \
	X(FramebufferTexture2D) \
	X(CheckFramebufferStatus) \
	X(GetFramebufferAttachmentParameteriv) \
	X(GenRenderbuffers) \
	X(BindRenderbuffer) \
	X(RenderbufferStorage) \
	X(DeleteRenderbuffers) \
	X(ClearBufferiv) \
	X(StencilOpSeparate) \
	X(StencilMaskSeparate) \
	X(IsProgram) \
	X(GetProgramiv) \
	X(GetProgramInterfaceiv) \
	X(GetProgramResourceiv) \
	X(GetActiveUniform) \
	X(GetUniformLocation) \
	X(GetUniformiv)

struct scissor {
	GLint box[4];
	bool enabled;
};

#define RECENT_USES 512
struct recent_use {
	uint32_t key, frame, history;
};

struct bench {
	struct context *context;
	bool suspended;         /* as the captures were at its last call */
	struct scissor scissor; /* the program's, as of `scissor_changes` */
	unsigned scissor_changes;
	struct recent_use drawn[RECENT_USES], deciding[RECENT_USES]; /* see targets.h */
	bool has_tested_stores;
	GLuint empty_query;
	GLuint framebuffer, renderbuffer; /* for coverage; 0 between pictures */
	struct {
#define MEMBER(name) __typeof__(gl##name) *name; // NOLINT(bugprone-macro-parentheses)
		BENCH_FUNCTIONS(MEMBER)
#undef MEMBER
	} gl;
};

/* The context must be current. It owns the result. NULL when memory is short. */
struct bench *bench_of(struct context *context);

/* 30 for 3.0, of either kind. */
static inline bool bench_has(const struct bench *bench, int desktop, int es) {
	return bench->context->abilities.version >= (bench->context->abilities.es ? es : desktop);
}
#define NEVER 100

static inline GLint bench_integer(const struct bench *bench, GLenum name) {
	GLint value = 0;
	bench->gl.GetIntegerv(name, &value);
	return value;
}

static inline void bench_switch(const struct bench *bench, GLenum capability, bool on) {
	(on ? bench->gl.Enable : bench->gl.Disable)(capability);
}

#endif
