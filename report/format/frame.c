#include "report/format/frame.h"

const char *const category_names[] = {"compute", "render", "barrier", "other"};
const char *const flag_names[] = {"Draw", "Dispatch", "Clear", "PassBoundary"};
const char *const boundary_names[] = {"swap", "finish", "flush", "timer", "api", "exit"};
const char *const detail_names[] = {"call", "pass", "frame", "mixed"};
const char *const timing_names[] = {"async", "sync", "none"};
const char *const run_state_names[] = {"", "running", "exit", "duration", "handler", "crash"};
const char *const silence_names[] = {"", "idle", "hidden"};
const char *const ended_by_names[] = {"", "program", "limit", "user"};
const char *const interruption_names[] = {"", "turn", "hidden", "stopped", "picture", "hold"};
const char *const influence_names[] = {"threads", "network", "timer", "sound"};
const char *const description_kind_names[] = {"", "shader", "material", "window", "framebuffer"};
const char *const caveat_names[CAVEAT_COUNT] = {"computeUntimed", "lateBarriers",  "wholePasses",
                                                "unknownContext", "unhookedCalls", "bridgedSites",
                                                "someFragments",  "lostNames"};
const char *const key_names[] = {"call",   "program", "label",    "group",
                                 "target", "site",    "location", "texture"};
const char *const stall_kind_names[] = {"compile", "upload", "readback", "map", "wait"};
const char *const node_kind_names[] = {"thread", "program",   "library",    "entry",  "driver",
                                       "glprof", "generated", "notUnwound", "asleep", "queued"};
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

void frame_set_origin(struct frame *frame, int64_t origin_ns) {
	frame->start_ns -= origin_ns;
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].id = (uint32_t)i + 1;
		frame->events[i].start_ns = max64(frame->events[i].start_ns - origin_ns, 0);
	}
	for (size_t i = 0; i < frame->stall_count; i++) {
		frame->stalls[i].start_ns -= origin_ns;
	}
	for (size_t i = 0; i < frame->allocation_count; i++) {
		frame->allocations[i].start_ns -= origin_ns;
	}
}

enum idle_time frame_idle_time(const struct frame *frame) {
	int64_t total_ns = 0;
	bool flushed = true;
	for (size_t i = 0; frame->idle_ns > 0 && i < frame->event_count; i++) {
		total_ns += frame->events[i].duration_ns;
		flushed &= frame->events[i].flushed;
	}
	if (flushed) {
		/* The driver may submit in the middle of a lap too, but the bound is a loose one. */
		return frame->idle_ns > total_ns / 2 ? IDLE_IN_ALL : IDLE_IN_NONE;
	}
	return frame->idle_ns > total_ns / 20 ? IDLE_IN_UNFLUSHED : IDLE_IN_NONE;
}

void event_absorb(struct event *sum, const struct event *event) {
	sum->total_vertices = event_vertices(sum) + event_vertices(event);
	sum->flushed &= event->flushed;
	sum->first_use |= event->first_use;
	sum->common_name = NULL;
	sum->common_calls = 0;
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

void material_add_name(struct buffer *out, const struct description *material) {
	buffer_add_text(out, material->short_lived ? "fixed " SHORT_LIVED : "fixed");
	if (material->list != 0) {
		buffer_printf(out, " list %u", material->list);
	}
	if (material->texture != 0) {
		buffer_printf(out, " texture %u", material->texture);
	}
	if (material->texture != 0 && material->width != 0) {
		buffer_printf(out, " %ux%u", material->width, material->height);
	}
	buffer_printf(out, " at %s", material->site);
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
