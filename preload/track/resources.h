#ifndef PRELOAD_TRACK_RESOURCES_H
#define PRELOAD_TRACK_RESOURCES_H

/* The sizes of buffers, textures and renderbuffers, and from them an estimate of GPU memory. */

#include "preload/track/bindings.h"

struct image {
	GLenum format;
	int width, height, depth, samples;
};

/* A negative `texture` is a proxy. */
void texture_image(struct tracker *tracker, int64_t texture, GLenum target, int level,
                   struct image image);
void texture_storage(struct tracker *tracker, int64_t texture, GLenum target, int levels,
                     struct image image);
void texture_mipmaps(struct tracker *tracker, int64_t texture);
/* These two give an object a size, and count no memory for it. */
void texture_view(struct tracker *tracker, unsigned texture, GLenum target, unsigned original,
                  unsigned level);
void object_borrows_storage(struct tracker *tracker, enum object_kind kind, int64_t name,
                            struct size size);

void textures_created(struct tracker *tracker, GLenum target, int count, const unsigned *names);
void buffer_storage(struct tracker *tracker, unsigned buffer, int64_t size);
void renderbuffer_storage(struct tracker *tracker, unsigned renderbuffer, struct image image);
void objects_deleted(struct tracker *tracker, enum object_kind kind, int count,
                     const unsigned *names);

/* The bits that a texel of that internal format is likely to take, padding included. */
unsigned format_bits(unsigned format);

/* Of a pixel in the program's memory; 0 if unknown. */
unsigned pixel_bytes(unsigned format, unsigned type);

#endif
