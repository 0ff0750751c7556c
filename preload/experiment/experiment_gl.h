#ifndef PRELOAD_EXPERIMENT_EXPERIMENT_GL_H
#define PRELOAD_EXPERIMENT_EXPERIMENT_GL_H

/* What experiments have in one context: its GL functions, and their own objects. */

#include <GL/gl.h>

#include "preload/track/bindings.h"
#include "preload/window/thread.h"
#include "protocol/trials.h"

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
	X(GetUniformiv) \
	X(GetFloatv) \
	X(GetFloati_v) \
	X(GetIntegeri_v) \
	X(IsEnabledi) \
	X(Viewport) \
	X(ViewportIndexedfv) \
	X(DepthFunc) \
	X(PixelTransferf) \
	X(DrawBuffers) \
	X(RenderbufferStorageMultisample) \
	X(BlitFramebuffer) \
	X(GenSamplers) \
	X(DeleteSamplers) \
	X(BindSampler) \
	X(IsSampler) \
	X(SamplerParameteri) \
	X(GetSamplerParameteriv) \
	X(GetTexParameteriv) \
	X(GetAttachedShaders) \
	X(GetShaderiv) \
	X(GetShaderSource) \
	X(CreateShader) \
	X(ShaderSource) \
	X(CompileShader) \
	X(AttachShader) \
	X(DeleteShader) \
	X(CreateProgram) \
	X(LinkProgram) \
	X(UseProgram) \
	X(DeleteProgram) \
	X(GetActiveAttrib) \
	X(GetAttribLocation) \
	X(BindAttribLocation) \
	X(GetActiveUniformBlockName) \
	X(GetActiveUniformBlockiv) \
	X(GetUniformBlockIndex) \
	X(UniformBlockBinding) \
	X(GetUniformfv) \
	X(Uniform1fv) \
	X(Uniform2fv) \
	X(Uniform3fv) \
	X(Uniform4fv) \
	X(Uniform1iv) \
	X(Uniform2iv) \
	X(Uniform3iv) \
	X(Uniform4iv) \
	X(UniformMatrix2fv) \
	X(UniformMatrix3fv) \
	X(UniformMatrix4fv)

/* See suppress.h. A control has BOX_WIDER and CONDITION_TRUE, which cost as much to set as the
 * others do, and take nothing away. */
struct suppression {
	enum box_change { BOX_AS_IS, BOX_WIDER, BOX_HALF, BOX_PIXEL } scissor, viewport;
	enum condition { CONDITION_NONE, CONDITION_TRUE, CONDITION_FALSE } condition;
	/* A draw that wants the depth that an earlier one left is shown without that one too. */
	bool relaxes_depth;
	struct size target; /* for BOX_HALF */
};

struct boxes {
	GLfloat viewport[4];
	GLint scissor[4];
	bool scissors;
};

/* See targets.h. */
#define RECENT_USES 512
struct recent_use {
	uint32_t key, frame, history;
};

/* See twins.h. */
#define MOST_TWINS 64 /* with the targets that need none */
#define TWIN_COLOURS 4
enum { TWIN_SINGLE, TWIN_MULTIPLE, TWIN_KINDS };
struct twin {
	const char *target;
	struct size size;
	GLuint framebuffers[TWIN_KINDS], images[TWIN_KINDS][TWIN_COLOURS + 1];
	unsigned resolved_frame;
	bool is_ready, is_unresolved;
};

/* See filtering.h. */
#define SAMPLER_PARAMETERS 7
#define MOST_SAMPLER_PAIRS 32
#define KNOWN_FILTERS 1024
struct sampler_pair {
	GLint values[SAMPLER_PARAMETERS];
	GLuint same, cheap;
};
struct known_filter {
	GLuint texture, sampler;
	const struct sampler_pair *pair;
};

/* See variants.h. */
#define MOST_VARIANTS 128 /* with the programs that need none */
#define MOST_UNIFORM_PAIRS 4096
struct uniform_pair {
	GLint from, to;
	GLenum type;
};
struct variant {
	const char *name;
	GLuint original, program;
	struct {
		struct uniform_pair *items; /* a part of the context's */
		size_t count;
	} uniforms;
	bool is_ready;
};

struct experiment_gl {
	struct context *context;

	/* As of its last call. */
	struct trial_order order;
	unsigned serial;
	bool suspended;
	bool has_texture, has_coverage; /* the order's pictures have been taken */

	/* For the call that is being made. */
	bool names_target;
	unsigned named_target;
	int64_t timed_since_ns, deducted_since_ns; /* or 0 */
	struct suppression suppression;
	struct diversion {
		GLint framebuffer, faces[2][4];
		bool is_on, tested;
	} diversion;
	bool is_at_twin;
	unsigned filtered_units;
	GLuint replaced_program;

	/* What is known of the program. */
	struct boxes boxes[MAX_VIEWPORTS];
	unsigned box_count;
	struct recent_use drawn[RECENT_USES], deciding[RECENT_USES];
	bool has_tested_stores;
	unsigned mask_needed_until; /* a frame */
	unsigned links;             /* of the process, when its programs were last asked about */
	struct known_filter known_filters[KNOWN_FILTERS];

	/* Our own objects. */
	GLuint empty_query;
	GLuint framebuffer, renderbuffer; /* for coverage; 0 between pictures */
	struct twin twins[MOST_TWINS];
	struct sampler_pair sampler_pairs[MOST_SAMPLER_PAIRS];
	struct variant variants[MOST_VARIANTS];
	struct uniform_pair uniform_pairs[MOST_UNIFORM_PAIRS];
	size_t uniform_pair_count;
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
