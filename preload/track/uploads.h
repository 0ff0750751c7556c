#ifndef PRELOAD_TRACK_UPLOADS_H
#define PRELOAD_TRACK_UPLOADS_H

/* What the program sends to the driver: how many bytes, and what a texture first holds. */

#include "preload/track/bindings.h"

struct pixels {
	const void *data;
	int width, height, depth;
	GLenum format, type; /* `type` is 0 for compressed data */
	int compressed_size;
};

static inline void set_unpacking(struct tracker *tracker, GLenum name, int value) {
	static const uint16_t names[] = {GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,
	                                 GL_UNPACK_SKIP_PIXELS, GL_UNPACK_ALIGNMENT};
	struct unpacking *now = &tracker->bindings.unpacking;
	unsigned *members[] = {&now->row_length, &now->skip_rows, &now->skip_pixels, &now->alignment};
	int index = index_of(name, names, LENGTH(names));
	if (index >= 0 && value >= 0) {
		*members[index] = (unsigned)value;
	}
}

/* A negative `texture` is a proxy. */
void pixels_uploaded(struct tracker *tracker, int64_t texture, int level, struct pixels pixels);

static inline void bytes_uploaded(struct tracker *tracker, bool any, int64_t size) {
	uint64_t bytes = any ? (uint64_t)max64(size, 0) : 0;
	tracker->uploaded_bytes += bytes;
	recorder_upload(tracker->recorder, bytes);
}

#endif
