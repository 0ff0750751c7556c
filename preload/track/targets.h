#ifndef PRELOAD_TRACK_TARGETS_H
#define PRELOAD_TRACK_TARGETS_H

/* Where draws go. A framebuffer object has the size of what is attached to it. The window has
 * the size of the largest viewport of the last frame, since asking the server costs a round trip.
 */

#include "preload/track/bindings.h"

static inline unsigned bound_framebuffer(const struct context *context, GLenum target) {
	return target == GL_READ_FRAMEBUFFER ? context->bindings.read_framebuffer
	                                     : context->bindings.draw_framebuffer;
}

void framebuffer_bind(struct context *context, GLenum target, unsigned framebuffer);
void framebuffer_attach(struct context *context, unsigned framebuffer, GLenum point,
                        enum object_kind kind, unsigned name, int level);
void framebuffers_deleted(struct context *context, int count, const unsigned *names);

/* Notes that the current viewport is in use on the window, and returns the window's size. */
struct size window_in_use(struct context *context);
void window_presented(struct context *context);

/* "fbo 3 512x512", with the label after the number if there is one. */
const char *framebuffer_describe(struct context *context, unsigned framebuffer);

#endif
