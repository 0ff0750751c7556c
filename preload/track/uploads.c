#include "preload/track/uploads.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "preload/track/resources.h"
#include "util/scope.h"

#define MAX_SIDE 16384 /* anything larger has failed */
#define PIECES 32
#define PIECE_SIZE 128 /* together they fit the smallest pipe */

static uint64_t size_of(struct pixels pixels) {
	if (pixels.width <= 0 || pixels.height <= 0 || pixels.depth <= 0 || pixels.width > MAX_SIDE ||
	    pixels.height > MAX_SIDE || pixels.depth > MAX_SIDE) {
		return 0;
	}
	return pixels.type == 0 ? (uint64_t)max64(pixels.compressed_size, 0)
	                        : (uint64_t)pixels.width * (uint64_t)pixels.height *
	                              (uint64_t)pixels.depth * pixel_bytes(pixels.format, pixels.type);
}

/* A pointer that GL refuses or takes for an offset would crash a read. A pipe only fails. */
static size_t copy_safely(char *out, const struct iovec *pieces, int count) {
	NO_CANCELLING();
	int ends[2];
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
		return 0;
	}
	ssize_t size = writev(ends[1], pieces, count);
	size = size > 0 ? read(ends[0], out, (size_t)size) : 0;
	close(ends[0]);
	close(ends[1]);
	return (size_t)max64(size, 0);
}

/* Of pieces of rows, spread over the image. It fits a JSON number, and is 0 if unreadable. */
static uint64_t hash_of(struct pixels pixels, uint64_t size, struct unpacking unpacking) {
	uint64_t row = size;
	uint64_t stride = 0;
	uintptr_t first = (uintptr_t)pixels.data;
	if (pixels.type != 0) {
		uint64_t pixel = pixel_bytes(pixels.format, pixels.type);
		uint64_t alignment = unpacking.alignment != 0 ? unpacking.alignment : 4;
		row = (uint64_t)pixels.width * pixel;
		stride = unpacking.row_length != 0 ? unpacking.row_length * pixel : row;
		stride = (stride + alignment - 1) / alignment * alignment;
		first += unpacking.skip_rows * stride + unpacking.skip_pixels * pixel;
	}
	struct iovec pieces[PIECES];
	size_t length = (size_t)min64((int64_t)row, PIECE_SIZE);
	for (uint64_t i = 0; i < PIECES; i++) {
		uint64_t across = (row - length) * (i * 13 % PIECES) / (PIECES - 1);
		pieces[i] = (struct iovec){
		    (void *)(first + (uintptr_t)(i * (uint64_t)pixels.height / PIECES * stride + across)),
		    length};
	}
	char copy[PIECES * PIECE_SIZE];
	size_t copied = copy_safely(copy, pieces, PIECES);
	return copied > 0 ? XXH3_64bits_withSeed(copy, copied, size) >> 16 : 0;
}

void pixels_uploaded(struct tracker *tracker, int64_t texture, int level, struct pixels pixels) {
	bool from_buffer = bound_buffer(tracker, GL_PIXEL_UNPACK_BUFFER) != 0;
	uint64_t size = texture < 0 || pixels.data == NULL || from_buffer ? 0 : size_of(pixels);
	bytes_uploaded(tracker, true, (int64_t)size);
	uint64_t which = (uint64_t)tracker->shared->generation << 32 | (uint32_t)texture;
	if (size == 0 || level != 0 || texture == 0 || tracker->compiling ||
	    which == tracker->last_filled) {
		return;
	}
	struct object_table *table = tracker_lock(tracker, OBJECT_TEXTURE);
	struct object *object = object_find(table, OBJECT_TEXTURE, (unsigned)texture);
	bool first = object != NULL && !object->storage.filled;
	if (first) {
		object->storage.filled = true;
	}
	tracker_unlock(&table);
	tracker->last_filled = object != NULL ? which : 0;
	uint64_t content = first ? hash_of(pixels, size, tracker->bindings.unpacking) : 0;
	if (content != 0) {
		recorder_texture(tracker->recorder, (struct texture){content, (unsigned)texture});
	}
}
