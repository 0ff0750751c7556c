#include "report/write/line.h"

#include "util/hash.h"
#include "util/text.h"

#define TAIL_SLOTS 128
#define KEY(name) ",\"" name "\":"

static inline void add_ms(struct buffer *out, const char *key, int64_t ns) {
	buffer_add_text(out, key);
	buffer_add_ms(out, ns);
}

static inline void add_uint(struct buffer *out, const char *key, uint64_t value) {
	buffer_add_text(out, key);
	buffer_add_uint(out, value);
}

static inline void add_nonzero(struct buffer *out, const char *key, uint64_t value) {
	if (value != 0) {
		add_uint(out, key, value);
	}
}

static inline void add_text(struct buffer *out, const char *key, const char *text) {
	if (text != NULL) {
		buffer_add_text(out, key);
		text_add_json(out, text);
	}
}

static void add_bit_names(struct buffer *out, unsigned bits, const char *const *names, int count) {
	const char *separator = "";
	for (int i = 0; i < count; i++) {
		if (bits & 1U << i) {
			buffer_add_text(out, separator);
			buffer_add_text(out, names[i]);
			separator = "|";
		}
	}
}

void line_add_flags(struct buffer *out, unsigned flags) {
	if (flags == 0) {
		buffer_add_text(out, "Other");
	}
	add_bit_names(out, flags, flag_names, FLAG_COUNT);
}

/* The keys that change with every event come first, and those that repeat stand together as its
 * tail, so that deflate and the reader can each take them in one piece. */
static void add_event_head(struct buffer *out, const struct event *event) {
	add_uint(out, "{\"eventId\":", event->id);
	add_nonzero(out, KEY("vertices"), event->work.vertices);
	if (event->start_ns != NO_TIME) {
		add_ms(out, KEY("startMs"), event->start_ns);
	}
	add_ms(out, KEY("gpuDurationMs"), event->duration_ns);
	add_nonzero(out, KEY("calls"), event->calls > 1 ? event->calls : 0);
	add_nonzero(out, KEY("sampleWeight"), event->sample_weight);
}

static void add_event_tail(struct buffer *out, const struct event *event) {
	add_text(out, KEY("name"), event->keys[KEY_CALL]);
	add_text(out, KEY("category"), category_names[event->category]);
	buffer_add_text(out, KEY("flags") "\"");
	line_add_flags(out, event->flags);
	buffer_add_text(out, "\"");
	add_nonzero(out, KEY("instances"), event->work.instances);
	add_nonzero(out, KEY("workGroups"), event->work.work_groups);
	add_text(out, KEY("target"), event->keys[KEY_TARGET]);
	add_text(out, KEY("group"), event->keys[KEY_GROUP]);
	add_text(out, KEY("location"), event->keys[KEY_LOCATION]);
	add_text(out, KEY("site"), event->keys[KEY_SITE]);
	add_text(out, KEY("program"), event->keys[KEY_PROGRAM]);
	add_text(out, KEY("label"), event->keys[KEY_LABEL]);
	if (event->mixed != 0) {
		buffer_add_text(out, KEY("mixed") "\"");
		add_bit_names(out, event->mixed, key_names, KEY_COUNT);
		buffer_add_text(out, "\"");
	}
	if (event->split) {
		buffer_add_text(out, KEY("split") "true");
	}
}

static bool have_same_tail(const struct event *a, const struct event *b) {
	return memcmp(a->keys, b->keys, sizeof(a->keys)) == 0 && a->category == b->category &&
	       a->flags == b->flags && a->mixed == b->mixed && a->split == b->split &&
	       a->work.instances == b->work.instances && a->work.work_groups == b->work.work_groups;
}

/* Escaping the strings is most of the work, so a tail that the line already holds is copied. */
static void add_events(struct buffer *out, const struct frame *frame) {
	struct {
		const struct event *event;
		size_t at, size;
	} tails[TAIL_SLOTS] = {0};
	buffer_add_text(out, KEY("events") "[");
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct event *event = &frame->events[i];
		add_event_head(out, event);
		size_t slot = XXH3_64bits(event->keys, sizeof(event->keys)) % TAIL_SLOTS;
		size_t at = out->count;
		if (tails[slot].event == NULL || !have_same_tail(tails[slot].event, event)) {
			add_event_tail(out, event);
			tails[slot].event = event;
			tails[slot].at = at;
			tails[slot].size = out->count - at;
		} else if (buffer_room(out, tails[slot].size) != NULL) {
			buffer_add(out, out->items + tails[slot].at, tails[slot].size);
		}
		buffer_add_text(out, i + 1 < frame->event_count ? "}," : "}");
	}
	buffer_add_text(out, "]");
}

static void add_stall(struct buffer *out, const void *item) {
	const struct stall *stall = item;
	add_text(out, "{\"name\":", stall->name);
	add_text(out, KEY("kind"), stall_kind_names[stall->kind]);
	add_uint(out, KEY("calls"), stall->calls);
	add_ms(out, KEY("cpuMs"), stall->duration_ns);
	add_ms(out, KEY("longestMs"), stall->longest_ns);
	add_ms(out, KEY("startMs"), stall->start_ns);
}

static void add_allocation(struct buffer *out, const void *item) {
	const struct allocation *allocation = item;
	add_text(out, "{\"kind\":", resource_names[allocation->kind]);
	add_uint(out, KEY("count"), allocation->count);
	add_uint(out, KEY("bytes"), allocation->bytes);
	add_ms(out, KEY("startMs"), allocation->start_ns);
}

static void add_module(struct buffer *out, const void *item) {
	const struct module *module = item;
	add_text(out, "{\"name\":", module->name);
	add_text(out, KEY("path"), module->path);
	add_text(out, KEY("buildId"), module->build_id);
}

/* `add_item` opens each object and leaves it open. */
static inline void add_list(struct buffer *out, const char *key, const void *items, size_t count,
                            size_t size, void (*add_item)(struct buffer *, const void *)) {
	buffer_add_text(out, key);
	buffer_add_text(out, "[");
	for (size_t i = 0; i < count; i++) {
		add_item(out, (const char *)items + i * size);
		buffer_add_text(out, i + 1 < count ? "}," : "}");
	}
	buffer_add_text(out, "]");
}

static void add_own_keys(struct buffer *out, const struct frame *frame) {
	add_text(out, KEY("driver"), frame->driver);
	add_uint(out, KEY("context"), frame->context);
	add_text(out, KEY("contextName"), frame->context_name);
	add_nonzero(out, KEY("thread"), frame->thread);
	add_text(out, KEY("boundary"), boundary_names[frame->boundary]);
	add_text(out, KEY("detail"), detail_names[frame->detail]);
	add_text(out, KEY("timing"), timing_names[frame->timing]);
	add_ms(out, KEY("floorMs"), frame->floor_ns);
	add_uint(out, KEY("frame"), frame->number);
	add_ms(out, KEY("startMs"), frame->start_ns);
	add_ms(out, KEY("frameMs"), frame->frame_ns);
	add_ms(out, KEY("swapMs"), frame->swap_ns);
	add_ms(out, KEY("overheadMs"), frame->overhead_ns);
	add_nonzero(out, KEY("dropped"), frame->dropped);
	add_nonzero(out, KEY("lostFrames"), frame->lost_frames);
	if (frame->memory.resident_bytes != 0) {
		add_uint(out, KEY("memory") "{\"gpuBytes\":", frame->memory.gpu_bytes);
		add_uint(out, KEY("residentBytes"), frame->memory.resident_bytes);
		add_uint(out, KEY("virtualBytes"), frame->memory.virtual_bytes);
		buffer_add_text(out, "}");
	}
	if (frame->stall_count > 0) {
		add_list(out, KEY("stalls"), frame->stalls, frame->stall_count, sizeof(struct stall),
		         add_stall);
	}
	if (frame->allocation_count > 0) {
		add_list(out, KEY("allocations"), frame->allocations, frame->allocation_count,
		         sizeof(struct allocation), add_allocation);
	}
	if (frame->module_count > 0) {
		add_list(out, KEY("modules"), frame->modules, frame->module_count, sizeof(struct module),
		         add_module);
	}
}

void line_add_frame(struct buffer *out, const struct frame *frame, const char *run) {
	add_text(out, "{\"source\":", frame->source);
	add_text(out, KEY("gpu"), frame->gpu);
	if (run != NULL) {
		buffer_add_text(out, KEY("run"));
		buffer_add_text(out, run);
	}
	if (!frame->foreign) {
		add_own_keys(out, frame);
	}
	add_events(out, frame);
	struct frame_totals totals = frame_totals(frame);
	add_ms(out, KEY("summary") "{\"computeMs\":", totals.category_ns[CATEGORY_COMPUTE]);
	add_ms(out, KEY("renderMs"), totals.category_ns[CATEGORY_RENDER]);
	add_ms(out, KEY("barrierMs"), totals.category_ns[CATEGORY_BARRIER]);
	add_ms(out, KEY("totalMs"), totals.total_ns);
	add_uint(out, KEY("eventCount"), frame->event_count);
	buffer_add_text(out, "}}\n");
}
