#ifndef PRELOAD_TRACK_RESOURCES_H
#define PRELOAD_TRACK_RESOURCES_H

/* The sizes of buffers, textures and renderbuffers, and from them an estimate of GPU memory. */

#include "preload/track/bindings.h"

struct image {
	GLenum format;
	int width, height, depth, samples;
};

/* A negative `texture` is a proxy. */
void texture_image(struct context *context, int64_t texture, GLenum target, int level,
                   struct image image);
void texture_storage(struct context *context, int64_t texture, GLenum target, int levels,
                     struct image image);
void texture_mipmaps(struct context *context, int64_t texture);
void textures_created(struct context *context, GLenum target, int count, const unsigned *names);
void buffer_storage(struct context *context, unsigned buffer, int64_t size);
void renderbuffer_storage(struct context *context, unsigned renderbuffer, struct image image);
void objects_deleted(struct context *context, enum object_kind kind, int count,
                     const unsigned *names);

#endif
