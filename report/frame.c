#include "report/frame.h"

#include <stdlib.h>
#include <string.h>

const char *const category_names[] = {"compute", "render", "barrier", "other"};
const char *const flag_names[] = {"Draw", "Dispatch", "Clear", "PassBoundary"};
const char *const boundary_names[] = {"swap", "finish", "flush", "timer", "api", "exit"};
const char *const detail_names[] = {"call", "pass", "frame", "mixed"};
const char *const timing_names[] = {"async", "sync", "none"};
const char *const key_names[] = {"call", "program", "label", "group", "target", "site", "location"};
const char *const stall_kind_names[] = {"compile", "upload", "readback", "map", "wait"};
const char *const resource_names[] = {"buffer", "texture", "renderbuffer"};

struct frame_totals frame_totals(const struct frame *frame) {
	struct frame_totals totals = {0};
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		totals.category_ns[event->category] += event->duration_ns;
		totals.category_calls[event->category] += event->calls;
		totals.total_ns += event->duration_ns;
		totals.calls += event->calls;
	}
	return totals;
}

void event_absorb(struct event *sum, const struct event *event) {
	sum->duration_ns += event->duration_ns;
	sum->calls += event->calls;
	sum->work = (struct work){0};
	sum->mixed |= event->mixed;
	for (int key = 0; key < KEY_COUNT; key++) {
		if (sum->keys[key] != event->keys[key]) {
			sum->mixed |= (uint8_t)(1U << key);
			sum->keys[key] = key == KEY_CALL ? sum->keys[key] : NULL;
		}
	}
}

enum category category_of(const char *name, unsigned flags) {
	if (strcasestr(name, "dispatch") != NULL || strcasestr(name, "compute") != NULL) {
		return CATEGORY_COMPUTE;
	}
	if (strcasestr(name, "draw") != NULL || strcasestr(name, "render") != NULL) {
		return CATEGORY_RENDER;
	}
	if (strcasestr(name, "barrier") != NULL) {
		return CATEGORY_BARRIER;
	}
	if (flags & FLAG_DISPATCH) {
		return CATEGORY_COMPUTE;
	}
	return flags & FLAG_DRAW ? CATEGORY_RENDER : CATEGORY_OTHER;
}

int name_index(const char *const *names, int count, const char *text, size_t length) {
	for (int i = 0; i < count; i++) {
		if (strlen(names[i]) == length && memcmp(names[i], text, length) == 0) {
			return i;
		}
	}
	return -1;
}

size_t frame_packed_size(const struct frame *frame) {
	return sizeof(*frame) + frame->event_count * sizeof(struct event) +
	       frame->stall_count * sizeof(struct stall) +
	       frame->allocation_count * sizeof(struct allocation);
}

struct frame *frame_unpack(void *block) {
	struct frame *frame = block;
	frame->events = (struct event *)(frame + 1);
	frame->stalls = (struct stall *)(frame->events + frame->event_count);
	frame->allocations = (struct allocation *)(frame->stalls + frame->stall_count);
	frame->modules = NULL;
	frame->module_count = 0;
	return frame;
}

static void copy_items(void *to, const void *from, size_t count, size_t size) {
	if (count > 0) {
		memcpy(to, from, count * size);
	}
}

void frame_pack(void *block, const struct frame *frame) {
	memcpy(block, frame, sizeof(*frame));
	struct frame *copy = frame_unpack(block);
	copy_items(copy->events, frame->events, frame->event_count, sizeof(struct event));
	copy_items(copy->stalls, frame->stalls, frame->stall_count, sizeof(struct stall));
	copy_items(copy->allocations, frame->allocations, frame->allocation_count,
	           sizeof(struct allocation));
}

struct frame *frame_clone(const struct frame *frame) {
	struct frame *copy = malloc(frame_packed_size(frame));
	if (copy != NULL) {
		frame_pack(copy, frame);
	}
	return copy;
}
