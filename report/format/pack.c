#include "report/format/pack.h"

#include "report/format/fields.h"

static size_t bytes_of(const struct frame *frame, enum list_id id) {
	return frame_list_get(frame, id).count * frame_lists[id].type->size;
}

size_t frame_packed_size(const struct frame *frame) {
	size_t size = sizeof(*frame);
	for (int id = 0; id < LIST_COUNT; id++) {
		size += bytes_of(frame, id);
	}
	return size;
}

struct frame *frame_unpack(void *block) {
	struct frame *frame = block;
	char *at = (char *)(frame + 1);
	for (int id = 0; id < LIST_COUNT; id++) {
		frame_list_set(frame, id, (struct list_items){at, frame_list_get(frame, id).count});
		at += bytes_of(frame, id);
	}
	return frame;
}

void frame_pack(void *block, const struct frame *frame) {
	memcpy(block, frame, sizeof(*frame));
	struct frame *copy = frame_unpack(block);
	for (int id = 0; id < LIST_COUNT; id++) {
		if (bytes_of(frame, id) > 0) {
			memcpy(frame_list_get(copy, id).items, frame_list_get(frame, id).items,
			       bytes_of(frame, id));
		}
	}
}

struct frame *frame_clone(const struct frame *frame) {
	struct frame *copy = malloc(frame_packed_size(frame));
	if (copy != NULL) {
		frame_pack(copy, frame);
	}
	return copy;
}
