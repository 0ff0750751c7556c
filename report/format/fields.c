#include "report/format/fields.h"

#include "util/text.h"

/* A row is {KEY(struct, key, member, type), .traits = ...}. */
#define KEY(object, key, member, field_type) \
	.name = (key), .prefix = ",\"" key "\":", .name_length = sizeof(key) - 1, \
	.type = FIELD_##field_type, .size = sizeof(((struct object *)0)->member), \
	.offset = offsetof(struct object, member)
#define WORDS(list) .words = (list), .word_count = LENGTH(list)

#define OBJECT_TYPE(object, noun) \
	_Static_assert(LENGTH(object##_fields) <= MAX_FIELDS, "MAX_FIELDS is too small"); \
	const struct object_type object##_type = {noun, sizeof(struct object), object##_fields, \
	                                          LENGTH(object##_fields)}

static const struct field frame_fields[] = {
    {KEY(frame, "source", source, TEXT), .traits = FIELD_FOREIGN | NOT_SHOWN},
    {KEY(frame, "gpu", gpu, TEXT), .traits = FIELD_FOREIGN | NOT_SHOWN},
    {KEY(frame, "driver", driver, TEXT), .traits = NOT_SHOWN},
    {KEY(frame, "context", context, NUMBER), .traits = FIELD_ALWAYS | FIELD_SUPPLIED | NOT_IN_PAGE,
     .fallback = 1},
    {KEY(frame, "contextName", context_name, TEXT), .traits = NOT_SHOWN},
    {KEY(frame, "thread", thread, NUMBER), .traits = NOT_SHOWN},
    {KEY(frame, "surface", surface, NUMBER), .traits = NOT_SHOWN},
    {KEY(frame, "counted", counted, BOOL), .traits = NOT_SHOWN},
    {KEY(frame, "boundary", boundary, KEYWORD), WORDS(boundary_names),
     .traits = FIELD_ALWAYS | NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "detail", detail, KEYWORD), WORDS(detail_names),
     .traits = FIELD_ALWAYS | NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "timing", timing, KEYWORD), WORDS(timing_names),
     .traits = FIELD_ALWAYS | NOT_IN_PAGE},
    {KEY(frame, "caveats", caveats, BITS), WORDS(caveat_names), .traits = NOT_SHOWN},
    {KEY(frame, "floorMs", floor_ns, DURATION), .traits = FIELD_ALWAYS | NOT_SHOWN},
    {KEY(frame, "frame", number, NUMBER), .traits = FIELD_ALWAYS | FIELD_SUPPLIED | NOT_IN_PAGE},
    {KEY(frame, "startMs", start_ns, MOMENT), .traits = FIELD_ALWAYS | NOT_SHOWN},
    {KEY(frame, "frameMs", frame_ns, DURATION),
     .traits = FIELD_ALWAYS | NOT_IN_TRACES | NOT_IN_PAGE},
    {KEY(frame, "swapMs", swap_ns, DURATION), .traits = FIELD_ALWAYS | NOT_SHOWN},
    {KEY(frame, "overheadMs", overhead_ns, DURATION), .traits = FIELD_ALWAYS | NOT_SHOWN},
    {KEY(frame, "ownWaitMs", own_wait_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "idleAtMostMs", idle_ns, DURATION), .traits = NOT_IN_CSV},
    {KEY(frame, "lagMs", lag_ns, DURATION), .traits = NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "asleepMs", usage.asleep_ns, DURATION), .traits = NOT_IN_CSV | NOT_IN_PAGE,
     .fallback = NO_TIME},
    {KEY(frame, "processCpuMs", usage.process_cpu_ns, DURATION), .traits = NOT_SHOWN,
     .fallback = NO_TIME},
    {KEY(frame, "runningMs", usage.running_ns, DURATION), .traits = NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "waitingMs", usage.waiting_ns, DURATION), .traits = NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "kernelMs", usage.kernel_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "pageFaults", usage.page_faults, NUMBER), .traits = NOT_IN_CSV},
    {KEY(frame, "diskBytes", usage.disk_bytes, NUMBER), .traits = NOT_IN_CSV},
    {KEY(frame, "sampled", sampled, BOOL), .traits = NOT_SHOWN},
    {KEY(frame, "ranMs", contention.ran_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "queueWaitMs", contention.queue_wait_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "stolenMs", contention.stolen_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "othersRanMs", contention.others_ran_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "probeMs", contention.probe_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "uploadedBytes", uploaded_bytes, NUMBER), .traits = NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "fragmentsCounted", fragments_counted, BOOL), .traits = NOT_SHOWN},
    {KEY(frame, "experiment", experiment, TEXT), .traits = NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "experimentCalls", experiment_calls, NUMBER), .traits = NOT_SHOWN},
    {KEY(frame, "experimentVertices", experiment_vertices, NUMBER), .traits = NOT_SHOWN},
    {KEY(frame, "marks", marks, TEXT), .traits = NOT_IN_CSV},
    {KEY(frame, "swapInterval", swap_interval, NUMBER), .traits = NOT_SHOWN, .fallback = NOT_KNOWN},
    {KEY(frame, "interruption", interruption, KEYWORD), WORDS(interruption_names),
     .traits = NOT_IN_CSV | NOT_IN_PAGE},
    {KEY(frame, "gapMs", gap_ns, DURATION), .traits = NOT_IN_CSV},
    {KEY(frame, "step", step.number, NUMBER), .traits = NOT_SHOWN, .fallback = NOT_KNOWN},
    {KEY(frame, "clockMs", step.clock_ns, DURATION), .traits = NOT_SHOWN},
    {KEY(frame, "heldMs", step.held_ns, DURATION), .traits = NOT_IN_CSV},
    {KEY(frame, "influences", step.influences, BITS), WORDS(influence_names), .traits = NOT_SHOWN},
    {KEY(frame, "pixels", step.pixels, NUMBER), .traits = NOT_SHOWN},
    {KEY(frame, "pictureWidth", step.picture_width, NUMBER), .traits = NOT_SHOWN},
    {KEY(frame, "picture", step.picture, TEXT), .traits = NOT_SHOWN},
    {KEY(frame, "dropped", dropped, NUMBER), .traits = NOT_IN_CSV},
    {KEY(frame, "lostFrames", lost_frames, NUMBER), .traits = NOT_SHOWN},
    {KEY(frame, "runState", run_state, KEYWORD), WORDS(run_state_names),
     .traits = FIELD_ENDS_LINE | NOT_SHOWN},
    {KEY(frame, "silence", silence, KEYWORD), WORDS(silence_names),
     .traits = FIELD_ENDS_LINE | NOT_SHOWN},
    {KEY(frame, "endedBy", end.by, KEYWORD), WORDS(ended_by_names),
     .traits = FIELD_ENDS_LINE | NOT_SHOWN},
    {KEY(frame, "exitCode", end.exit_code, NUMBER), .traits = FIELD_ENDS_LINE | NOT_SHOWN,
     .fallback = NOT_KNOWN},
    {KEY(frame, "exitSignal", end.signal, NUMBER), .traits = FIELD_ENDS_LINE | NOT_SHOWN,
     .fallback = NOT_KNOWN},
    {KEY(frame, "silentMs", silent_ns, DURATION), .traits = FIELD_ENDS_LINE | NOT_SHOWN},
};
const struct object_type frame_type = {"a frame", sizeof(struct frame), frame_fields,
                                       LENGTH(frame_fields)};

static const struct field event_fields[] = {
    {KEY(event, "eventId", id, NUMBER), .traits = FIELD_ALWAYS | NOT_IN_PAGE},
    {KEY(event, "vertices", work.vertices, NUMBER)},
    {KEY(event, "startMs", start_ns, MOMENT), .traits = NOT_IN_TRACES | NOT_IN_PAGE,
     .fallback = NO_TIME},
    {KEY(event, "gpuDurationMs", duration_ns, DURATION),
     .traits = FIELD_ALWAYS | FIELD_REQUIRED | NOT_IN_TRACES | NOT_IN_PAGE},
    {KEY(event, "calls", calls, NUMBER), .fallback = 1},
    {KEY(event, "sampleWeight", sample_weight, NUMBER), .traits = NOT_SHOWN},
    {KEY(event, "timings", timings, NUMBER), .traits = NOT_SHOWN},
    {KEY(event, "totalVertices", total_vertices, NUMBER), .traits = NOT_IN_CSV},
    {KEY(event, "commonCalls", common_calls, NUMBER), .traits = NOT_SHOWN},
    {KEY(event, "name", keys[KEY_CALL], TEXT),
     .traits = FIELD_REPEATS | FIELD_REQUIRED | NOT_IN_TRACES},
    {KEY(event, "category", category, KEYWORD), WORDS(category_names),
     .traits = FIELD_REPEATS | NOT_IN_TRACES | NOT_IN_PAGE, .fallback = CATEGORY_COUNT},
    {KEY(event, "flags", flags, BITS), WORDS(flag_names), .no_bits = "Other",
     .traits = FIELD_REPEATS | FIELD_ALWAYS | NOT_IN_TRACES | NOT_IN_PAGE},
    {KEY(event, "instances", work.instances, NUMBER), .traits = FIELD_REPEATS},
    {KEY(event, "workGroups", work.work_groups, NUMBER), .traits = FIELD_REPEATS},
    {KEY(event, "target", keys[KEY_TARGET], TEXT), .traits = FIELD_REPEATS},
    {KEY(event, "group", keys[KEY_GROUP], TEXT), .traits = FIELD_REPEATS},
    {KEY(event, "location", keys[KEY_LOCATION], TEXT), .traits = FIELD_REPEATS},
    {KEY(event, "site", keys[KEY_SITE], TEXT), .traits = FIELD_REPEATS},
    {KEY(event, "program", keys[KEY_PROGRAM], TEXT), .traits = FIELD_REPEATS},
    {KEY(event, "label", keys[KEY_LABEL], TEXT), .traits = FIELD_REPEATS},
    {KEY(event, "texture", keys[KEY_TEXTURE], TEXT), .traits = FIELD_REPEATS | NOT_IN_CSV},
    {KEY(event, "mixed", mixed, BITS), WORDS(key_names),
     .traits = FIELD_REPEATS | NOT_IN_CSV | NOT_IN_TRACES},
    {KEY(event, "split", split, BOOL), .traits = FIELD_REPEATS | NOT_SHOWN},
    {KEY(event, "commonName", common_name, TEXT), .traits = FIELD_REPEATS | NOT_IN_CSV},
    {KEY(event, "flushed", flushed, BOOL), .traits = FIELD_REPEATS | NOT_SHOWN},
    {KEY(event, "firstUse", first_use, BOOL), .traits = FIELD_REPEATS | NOT_SHOWN},
    {KEY(event, "untimed", untimed, BOOL), .traits = FIELD_REPEATS | NOT_IN_CSV},
};
OBJECT_TYPE(event, "an event");

static const struct field tally_entry_fields[] = {
    {KEY(tally_entry, "calls", calls, NUMBER), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
    {KEY(tally_entry, "runs", runs, NUMBER), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
    {KEY(tally_entry, "vertices", vertices, NUMBER)},
    {KEY(tally_entry, "workGroups", work_groups, NUMBER)},
    {KEY(tally_entry, "fragments", fragments, NUMBER)},
    {KEY(tally_entry, "gpuDurationMs", duration_ns, DURATION), .fallback = NO_TIME},
    {KEY(tally_entry, "sampleWeight", sample_weight, NUMBER)},
    {KEY(tally_entry, "mayHoldIdle", may_hold_idle, BOOL)},
    {KEY(tally_entry, "name", keys[KEY_CALL], TEXT), .traits = FIELD_REPEATS | FIELD_REQUIRED},
    {KEY(tally_entry, "category", category, KEYWORD), WORDS(category_names),
     .traits = FIELD_REPEATS | FIELD_ALWAYS | FIELD_REQUIRED},
    {KEY(tally_entry, "target", keys[KEY_TARGET], TEXT), .traits = FIELD_REPEATS},
    {KEY(tally_entry, "group", keys[KEY_GROUP], TEXT), .traits = FIELD_REPEATS},
    {KEY(tally_entry, "location", keys[KEY_LOCATION], TEXT), .traits = FIELD_REPEATS},
    {KEY(tally_entry, "site", keys[KEY_SITE], TEXT), .traits = FIELD_REPEATS},
    {KEY(tally_entry, "program", keys[KEY_PROGRAM], TEXT), .traits = FIELD_REPEATS},
    {KEY(tally_entry, "label", keys[KEY_LABEL], TEXT), .traits = FIELD_REPEATS},
    {KEY(tally_entry, "texture", keys[KEY_TEXTURE], TEXT), .traits = FIELD_REPEATS},
};
OBJECT_TYPE(tally_entry, "an entry of a tally");

static const struct field stall_fields[] = {
    {KEY(stall, "name", name, TEXT), .traits = FIELD_REQUIRED},
    {KEY(stall, "kind", kind, KEYWORD), WORDS(stall_kind_names), .traits = FIELD_ALWAYS},
    {KEY(stall, "inDraw", in_draw, BOOL)},
    {KEY(stall, "program", program, TEXT)},
    {KEY(stall, "label", label, TEXT)},
    {KEY(stall, "calls", calls, NUMBER), .traits = FIELD_ALWAYS, .fallback = 1},
    {KEY(stall, "cpuMs", duration_ns, DURATION), .traits = FIELD_ALWAYS},
    {KEY(stall, "longestMs", longest_ns, DURATION), .traits = FIELD_ALWAYS},
    {KEY(stall, "startMs", start_ns, MOMENT), .traits = FIELD_ALWAYS},
};
OBJECT_TYPE(stall, "a stall");

static const struct field allocation_fields[] = {
    {KEY(allocation, "kind", kind, KEYWORD), WORDS(resource_names), .traits = FIELD_ALWAYS},
    {KEY(allocation, "count", count, NUMBER), .traits = FIELD_ALWAYS, .fallback = 1},
    {KEY(allocation, "bytes", bytes, NUMBER), .traits = FIELD_ALWAYS},
    {KEY(allocation, "startMs", start_ns, MOMENT), .traits = FIELD_ALWAYS},
};
OBJECT_TYPE(allocation, "an allocation");

static const struct field module_fields[] = {
    {KEY(module, "name", name, TEXT), .traits = FIELD_REQUIRED},
    {KEY(module, "path", path, TEXT), .traits = FIELD_REQUIRED},
    {KEY(module, "buildId", build_id, TEXT)},
};
OBJECT_TYPE(module, "a module");

static const struct field description_fields[] = {
    {KEY(description, "name", name, TEXT), .traits = FIELD_REQUIRED},
    {KEY(description, "kind", kind, KEYWORD), WORDS(description_kind_names)},
    {KEY(description, "width", width, NUMBER)},
    {KEY(description, "height", height, NUMBER)},
    {KEY(description, "list", list, NUMBER)},
    {KEY(description, "texture", texture, NUMBER)},
    {KEY(description, "site", site, TEXT)},
    {KEY(description, "shortLived", short_lived, BOOL)},
    {KEY(description, "defines", defines, TEXT)},
    {KEY(description, "samplers", samplers, TEXT)},
    {KEY(description, "uniforms", uniforms, TEXT)},
    {KEY(description, "constants", constants, TEXT)},
    {KEY(description, "values", values, TEXT)},
    {KEY(description, "source", source, TEXT)},
    {KEY(description, "attachments", attachments, TEXT)},
};
OBJECT_TYPE(description, "a description");

static const struct field texture_fields[] = {
    {KEY(texture, "name", name, NUMBER), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
    {KEY(texture, "content", content, NUMBER), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
};
OBJECT_TYPE(texture, "a texture");

static const struct field stack_node_fields[] = {
    {KEY(stack_node, "id", id, NUMBER), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
    {KEY(stack_node, "parent", parent, NUMBER)},
    {KEY(stack_node, "kind", kind, KEYWORD), WORDS(node_kind_names), .traits = FIELD_ALWAYS},
    {KEY(stack_node, "function", function, TEXT), .traits = FIELD_REQUIRED},
    {KEY(stack_node, "module", module, TEXT)},
};
OBJECT_TYPE(stack_node, "a node of a stack");

static const struct field cpu_sample_fields[] = {
    {KEY(cpu_sample, "startMs", at_ns, MOMENT), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
    {KEY(cpu_sample, "ms", ns, DURATION), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
    {KEY(cpu_sample, "thread", thread, NUMBER), .traits = FIELD_ALWAYS},
    {KEY(cpu_sample, "stack", stack, NUMBER), .traits = FIELD_ALWAYS | FIELD_REQUIRED},
};
OBJECT_TYPE(cpu_sample, "a sample");

static const struct field memory_fields[] = {
    {KEY(memory, "gpuBytes", gpu_bytes, NUMBER), .traits = FIELD_ALWAYS},
    {KEY(memory, "residentBytes", resident_bytes, NUMBER), .traits = FIELD_ALWAYS},
    {KEY(memory, "virtualBytes", virtual_bytes, NUMBER), .traits = FIELD_ALWAYS},
};
OBJECT_TYPE(memory, "memory");

#define LIST(name, type, items, count) \
	{ name, &(type), offsetof(struct frame, items), offsetof(struct frame, count) }

const struct frame_list frame_lists[LIST_COUNT] = {
    [LIST_STALLS] = LIST("stalls", stall_type, stalls, stall_count),
    [LIST_ALLOCATIONS] = LIST("allocations", allocation_type, allocations, allocation_count),
    [LIST_MODULES] = LIST("modules", module_type, modules, module_count),
    [LIST_DESCRIPTIONS] = LIST("descriptions", description_type, descriptions, description_count),
    [LIST_TEXTURES] = LIST("textures", texture_type, textures, texture_count),
    [LIST_STACKS] = LIST("stacks", stack_node_type, stacks, stack_count),
    [LIST_SAMPLES] = LIST("samples", cpu_sample_type, samples, sample_count),
    [LIST_EVENTS] = LIST("events", event_type, events, event_count),
    [LIST_TALLY] = LIST("tally", tally_entry_type, tally, tally_count),
};

struct list_items frame_list_get(const struct frame *frame, enum list_id id) {
	struct list_items list;
	memcpy(&list.items, (const char *)frame + frame_lists[id].items_offset, sizeof(list.items));
	memcpy(&list.count, (const char *)frame + frame_lists[id].count_offset, sizeof(list.count));
	return list;
}

void frame_list_set(struct frame *frame, enum list_id id, struct list_items list) {
	memcpy((char *)frame + frame_lists[id].items_offset, &list.items, sizeof(list.items));
	memcpy((char *)frame + frame_lists[id].count_offset, &list.count, sizeof(list.count));
}

const struct field *field_find(const struct object_type *type, const char *name, size_t length) {
	EACH_FIELD (field, type) {
		if (field->name_length == length && memcmp(field->name, name, length) == 0) {
			return field;
		}
	}
	return NULL;
}

void object_init(const struct object_type *type, void *object) {
	memset(object, 0, type->size);
	EACH_FIELD (field, type) {
		field_set(field, object, field->fallback);
	}
}

const char *field_text(const struct field *field, const void *object, char room[FIELD_TEXT_SIZE]) {
	int64_t value = field_get(field, object);
	if (field->type == FIELD_TEXT) {
		return (const char *)(uintptr_t)value;
	}
	if (field->type == FIELD_KEYWORD) {
		return field->words[value];
	}
	char *end = room;
	for (int i = 0; i < field->word_count; i++) {
		if (value & 1 << i) {
			end = stpcpy(stpcpy(end, end > room ? "|" : ""), field->words[i]);
		}
	}
	return end > room ? room : field->no_bits;
}

void field_add_json(struct buffer *out, const struct field *field, const void *object) {
	char room[FIELD_TEXT_SIZE];
	if (field->type == FIELD_NUMBER) {
		buffer_add_uint(out, (uint64_t)field_get(field, object));
	} else if (field_is_time(field)) {
		buffer_add_ms(out, field_get(field, object));
	} else if (field->type == FIELD_BOOL) {
		buffer_add_text(out, field_get(field, object) != 0 ? "true" : "false");
	} else {
		const char *text = field_text(field, object, room);
		text_add_json(out, text != NULL ? text : "");
	}
}
