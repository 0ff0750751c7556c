#include "perfetto.pb-c.h"
#include "report/render/trace/files.h"
#include "util/text.h"

enum { EVENT_BEGIN = 1, EVENT_END, EVENT_INSTANT, EVENT_COUNTER };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { ORDER_EXPLICIT = 3, UNIT_BYTES = 3 };

/* Ordering is ignored under process and thread tracks, so all hang from a plain one. */
#define ROOT_UUID 1
#define UUID(track) ((uint64_t)(track)->id + ROOT_UUID)

#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

/* Protobuf strings must be valid UTF-8. These copies last until their packet is written. */
struct texts {
	struct buffer copies[2 * MAX_ARGUMENTS + 4];
	size_t count;
};

static char *valid(struct texts *texts, const char *text) {
	if (text == NULL) {
		return NULL;
	}
	struct buffer *copy = &texts->copies[texts->count++];
	*copy = (struct buffer){0};
	text_add_utf8(copy, text);
	return (char *)buffer_text(copy);
}

static void write_packet(struct trace_file *file, Perfetto__TracePacket *packet,
                         struct texts *texts) {
	SET(*packet, trusted_packet_sequence_id, 1);
	SET(*packet, sequence_flags, file->started ? NEEDS_STATE : STATE_CLEARED);
	file->started = true;
	Perfetto__Trace trace = PERFETTO__TRACE__INIT;
	trace.n_packet = 1;
	trace.packet = &packet;
	char *room = buffer_room(&file->bytes, perfetto__trace__get_packed_size(&trace));
	file->bytes.count += room != NULL ? perfetto__trace__pack(&trace, (uint8_t *)room) : 0;
	for (; texts != NULL && texts->count > 0; texts->count--) {
		array_finish(&texts->copies[texts->count - 1]);
	}
}

static void write_track(struct trace_file *file, Perfetto__TrackDescriptor *descriptor,
                        const char *name) {
	struct texts texts = {.count = 0};
	Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
	descriptor->name = valid(&texts, name);
	packet.track_descriptor = descriptor;
	write_packet(file, &packet, &texts);
}

static void add_track(void *data, const struct track *track, const char *program) {
	if (track->id == 1) {
		Perfetto__TrackDescriptor root = PERFETTO__TRACK_DESCRIPTOR__INIT;
		SET(root, uuid, ROOT_UUID);
		SET(root, child_ordering, ORDER_EXPLICIT);
		write_track(data, &root, program[0] != '\0' ? program : "glprof");
	}
	Perfetto__TrackDescriptor descriptor = PERFETTO__TRACK_DESCRIPTOR__INIT;
	Perfetto__CounterDescriptor counter = PERFETTO__COUNTER_DESCRIPTOR__INIT;
	SET(descriptor, uuid, UUID(track));
	SET(descriptor, parent_uuid, ROOT_UUID);
	SET(descriptor, sibling_order_rank, track->rank);
	descriptor.counter = track->kind >= TRACK_TIME_COUNTER ? &counter : NULL;
	if (track->kind == TRACK_BYTE_COUNTER) {
		SET(counter, unit, UNIT_BYTES);
	} else {
		counter.unit_name = "ms";
	}
	write_track(data, &descriptor, track->name);
}

/* The names that one packet introduces. */
struct new_names {
	Perfetto__InternedName names[MAX_ARGUMENTS], *list[MAX_ARGUMENTS];
	size_t count;
};

static uint64_t name_id(struct intern_table *table, const char *name, struct new_names *new,
                        struct texts *texts) {
	size_t before = table->bytes;
	uint64_t id = (uint64_t)intern_index(intern(table, name, strlen(name), SIZE_MAX)) + 1;
	if (table->bytes != before) {
		Perfetto__InternedName *entry = new->list[new->count] = &new->names[new->count];
		perfetto__interned_name__init(entry);
		SET(*entry, iid, id);
		entry->name = valid(texts, name);
		new->count++;
	}
	return id;
}

static void write_event(struct trace_file *file, const struct track *track, int64_t ns, int type,
                        Perfetto__TrackEvent *event, Perfetto__InternedData *interned,
                        struct texts *texts) {
	Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
	SET(packet, timestamp, (uint64_t)ns);
	SET(*event, type, type);
	SET(*event, track_uuid, UUID(track));
	packet.track_event = event;
	packet.interned_data = interned;
	write_packet(file, &packet, texts);
}

static void begin_slice(void *data, const struct track *track, const struct trace_slice *slice) {
	struct trace_file *file = data;
	struct texts texts;
	struct new_names event_names;
	struct new_names argument_names;
	texts.count = event_names.count = argument_names.count = 0;
	Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
	char *category = (char *)slice->category;
	event.n_categories = 1;
	event.categories = &category;
	if (slice->kind == SLICE_FRAME) {
		event.name = (char *)slice->name;
	} else {
		SET(event, name_iid, name_id(&file->event_names, slice->name, &event_names, &texts));
	}
	uint64_t flow = slice->flow;
	event.flow_ids = event.terminating_flow_ids = &flow;
	event.n_flow_ids = flow != 0 && track->kind == TRACK_CPU;
	event.n_terminating_flow_ids = flow != 0 && track->kind != TRACK_CPU;

	Perfetto__DebugAnnotation annotations[MAX_ARGUMENTS];
	Perfetto__DebugAnnotation *list[MAX_ARGUMENTS];
	for (size_t i = 0; i < slice->argument_count; i++) {
		const struct argument *argument = &slice->arguments[i];
		perfetto__debug_annotation__init(list[i] = &annotations[i]);
		SET(annotations[i], name_iid,
		    name_id(&file->argument_names, argument->name, &argument_names, &texts));
		annotations[i].string_value = valid(&texts, argument->text);
		if (argument->is_time) {
			SET(annotations[i], double_value, to_ms((int64_t)argument->number));
		} else if (argument->text == NULL) {
			SET(annotations[i], uint_value, argument->number);
		}
	}
	event.debug_annotations = list;
	event.n_debug_annotations = slice->argument_count;

	Perfetto__SourceLocation source = PERFETTO__SOURCE_LOCATION__INIT;
	source.file_name = valid(&texts, slice->source.file);
	source.function_name = valid(&texts, slice->source.function);
	source.has_line_number = source.file_name != NULL;
	source.line_number = (uint32_t)slice->source.line;
	event.source_location =
	    source.file_name != NULL || source.function_name != NULL ? &source : NULL;

	Perfetto__InternedData interned = PERFETTO__INTERNED_DATA__INIT;
	interned.event_names = event_names.list;
	interned.n_event_names = event_names.count;
	interned.debug_annotation_names = argument_names.list;
	interned.n_debug_annotation_names = argument_names.count;
	write_event(file, track, slice->start_ns,
	            slice->kind == SLICE_INSTANT ? EVENT_INSTANT : EVENT_BEGIN, &event,
	            event_names.count + argument_names.count > 0 ? &interned : NULL, &texts);
}

static void end_slice(void *data, const struct track *track, int64_t ns) {
	Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
	write_event(data, track, ns, EVENT_END, &event, NULL, NULL);
}

static void add_counter(void *data, const struct track *track, int64_t ns, double value) {
	Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
	SET(event, double_counter_value, value);
	write_event(data, track, ns, EVENT_COUNTER, &event, NULL, NULL);
}

const struct trace_sink perfetto_sink = {add_track, begin_slice, end_slice, add_counter, false};
