#ifndef PRELOAD_TRACK_TARGETS_H
#define PRELOAD_TRACK_TARGETS_H

/* Where draws go. A framebuffer object has the size of what is attached to it. The window has
 * the size of the largest viewport of the last frame, as asking the server is a round trip. */

#include "preload/track/bindings.h"

static inline unsigned bound_framebuffer(const struct tracker *tracker, GLenum target) {
	return target == GL_READ_FRAMEBUFFER ? tracker->bindings.read_framebuffer
	                                     : tracker->bindings.draw_framebuffer;
}

void framebuffer_bind(struct tracker *tracker, GLenum target, unsigned framebuffer);
void framebuffer_attach(struct tracker *tracker, unsigned framebuffer, GLenum point,
                        enum object_kind kind, unsigned name, int level);
void framebuffers_deleted(struct tracker *tracker, int count, const unsigned *names);

struct size window_size(const struct tracker *tracker);

/* Notes that the current viewport is in use on the window, and returns the window's size. */
struct size window_in_use(struct tracker *tracker);
void window_presented(struct tracker *tracker);

/* Fills in the size and the name: "fbo 3 512x512", with any label after the number. */
void framebuffer_describe(struct tracker *tracker, struct cached_name *entry);

#endif
