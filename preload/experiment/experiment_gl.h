#ifndef PRELOAD_EXPERIMENT_EXPERIMENT_GL_H
#define PRELOAD_EXPERIMENT_EXPERIMENT_GL_H

/* What experiments have in one context: its GL functions, and their own objects. */

#include <GL/gl.h>

#include "preload/window/context.h"

/* Each may be called only in a version that has it. */
#define EXPERIMENT_FUNCTIONS(X) \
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

struct experiment_gl {
	struct context *context;
	bool suspended;         /* as the captures were at its last call */
	struct scissor scissor; /* the program's, as of `scissor_changes` */
	unsigned scissor_changes;
	struct recent_use drawn[RECENT_USES], deciding[RECENT_USES]; /* see targets.h */
	bool has_tested_stores;
	GLuint empty_query;
	GLuint framebuffer, renderbuffer;            /* for coverage; 0 between pictures */
#define MEMBER(name) __typeof__(gl##name) *name; // NOLINT(bugprone-macro-parentheses)
	EXPERIMENT_FUNCTIONS(MEMBER)
#undef MEMBER
};

/* The context must be current. It owns the result. NULL when memory is short. */
struct experiment_gl *experiment_gl_of(struct context *context);

/* 30 for 3.0, of either kind. */
static inline bool experiment_gl_has(const struct experiment_gl *gl, int desktop, int es) {
	return gl->context->abilities.version >= (gl->context->abilities.es ? es : desktop);
}
#define NEVER 100

static inline GLint experiment_gl_integer(const struct experiment_gl *gl, GLenum name) {
	GLint value = 0;
	gl->GetIntegerv(name, &value);
	return value;
}

static inline void experiment_gl_switch(const struct experiment_gl *gl, GLenum capability,
                                        bool on) {
	(on ? gl->Enable : gl->Disable)(capability);
}

#endif
