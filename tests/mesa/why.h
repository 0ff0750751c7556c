#ifndef TESTS_MESA_WHY_H
#define TESTS_MESA_WHY_H

/* For scenes under glprof why. Most run until it ends them. */

#include "tests/mesa/mesa.h"
#include "util/clock.h"

#define WHY "glprof why --skip 5 --duration 2 -o r.gz "
#define SIDE 64

/* Binds a new one. With `samples`, its colours and depth are multisampled. */
static inline GLuint make_target(int width, int height, int samples) {
	GLuint framebuffer, images[2];
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glGenRenderbuffers(2, images);
	for (int i = 0; i < 2; i++) {
		glBindRenderbuffer(GL_RENDERBUFFER, images[i]);
		glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples,
		                                 i == 0 ? GL_RGBA8 : GL_DEPTH24_STENCIL8, width, height);
		glFramebufferRenderbuffer(GL_FRAMEBUFFER,
		                          i == 0 ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_STENCIL_ATTACHMENT,
		                          GL_RENDERBUFFER, images[i]);
	}
	glViewport(0, 0, width, height);
	return framebuffer;
}

static inline GLuint make_depth_target(void) {
	GLuint framebuffer, texture;
	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT24, 128, 128);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, texture, 0);
	return framebuffer;
}

struct state {
	GLint values[24][4];
};

static inline struct state read_state(void) {
	static const GLenum names[] = {GL_SCISSOR_BOX,
	                               GL_SCISSOR_TEST,
	                               GL_STENCIL_TEST,
	                               GL_STENCIL_FAIL,
	                               GL_STENCIL_BACK_PASS_DEPTH_PASS,
	                               GL_STENCIL_WRITEMASK,
	                               GL_RASTERIZER_DISCARD,
	                               GL_DRAW_FRAMEBUFFER_BINDING,
	                               GL_READ_FRAMEBUFFER_BINDING,
	                               GL_RENDERBUFFER_BINDING,
	                               GL_ACTIVE_TEXTURE,
	                               GL_PACK_ALIGNMENT,
	                               GL_PACK_ROW_LENGTH,
	                               GL_PIXEL_PACK_BUFFER_BINDING,
	                               GL_READ_BUFFER,
	                               GL_DRAW_BUFFER0,
	                               GL_VIEWPORT,
	                               GL_DEPTH_FUNC,
	                               GL_CURRENT_PROGRAM,
	                               GL_SAMPLER_BINDING};
	struct state state = {0};
	for (size_t i = 0; i < LENGTH(names); i++) {
		glGetIntegerv(names[i], state.values[i]);
	}
	return state;
}

#define KEEPS_STATE(calls) \
	do { \
		struct state before = read_state(); \
		calls; \
		struct state after = read_state(); \
		EXPECT(memcmp(&before, &after, sizeof(before)) == 0 && glGetError() == GL_NO_ERROR); \
	} while (0)

static inline void set_odd_state(int frame) {
	glScissor(0, 0, SIDE + frame % 5, SIDE);
	(frame % 2 ? glEnable : glDisable)(GL_SCISSOR_TEST);
	glStencilMask((GLuint)frame % 200);
	glStencilOpSeparate(GL_BACK, GL_ZERO, GL_KEEP, frame % 3 ? GL_INVERT : GL_INCR);
	glPixelStorei(GL_PACK_ROW_LENGTH, 1000 + frame % 7);
}

#endif
