#include "report/render/trace/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/text.h"

#define MAX_NESTING 64
#define UNRESOLVED INT32_MIN /* as a line */
#define RANKS_A_KIND 100000000

enum { COUNTER_FRAME = CATEGORY_COUNT, COUNTER_GPU_BYTES, COUNTER_RESIDENT, COUNTER_VIRTUAL };
static const char *const counter_names[] = {"GPU compute",     "GPU render",    "GPU barrier",
                                            "GPU other",       "Frame time",    "GL objects",
                                            "Resident memory", "Virtual memory"};

static char *name_track(const struct frame *frame, enum track_kind kind, uint32_t owner,
                        bool extra) {
	struct buffer name = {0};
	if (kind == TRACK_CPU) {
		buffer_printf(&name, "CPU thread %u", owner);
	} else if (kind == TRACK_STACKS) {
		buffer_printf(&name, "Stacks of thread %u", owner);
	} else if (kind == TRACK_GPU) {
		buffer_printf(&name, "GPU context %u: %s", owner,
		              frame->context_name != NULL ? frame->context_name : frame->gpu);
	} else {
		buffer_add_text(&name, counter_names[owner]);
	}
	buffer_add_text(&name, extra ? " (overlapping frames)" : "");
	buffer_text(&name);
	return name.items;
}

/* Returns a track that is free at `start_ns`. Without `create`, NULL if there is none yet. */
static struct track *find_track(struct timeline *timeline, enum track_kind kind, uint32_t owner,
                                int64_t start_ns, bool create) {
	uint64_t key = (uint64_t)kind << 32 | owner;
	struct track *first;
	HASH_FIND(hh, timeline->first_tracks, &key, sizeof(key), first);
	struct track **link = &first;
	for (; *link != NULL; link = &(*link)->next) {
		if ((*link)->busy_until <= start_ns || timeline->sink->overlap_allowed) {
			return *link;
		}
	}
	bool extra = first != NULL;
	if (!create) {
		return NULL;
	}
	struct track *track = xcalloc(1, sizeof(*track));
	char *name = name_track(timeline->frame, kind, owner, extra);
	array_add(&timeline->tracks, track);
	int rank = (int)kind * RANKS_A_KIND + (int)(owner % (RANKS_A_KIND / 2)) * 2 + extra;
	*track = (struct track){kind, (uint32_t)timeline->tracks.count, owner, rank, name, .key = key};
	*link = track;
	if (!extra) {
		HASH_ADD(hh, timeline->first_tracks, key, sizeof(key), track);
	}
	timeline->sink->track(timeline->data, track, timeline->frame->source);
	return track;
}

/* The arguments of a slice, and the text that they may point at. */
struct field_arguments {
	struct argument items[MAX_ARGUMENTS];
	char texts[MAX_ARGUMENTS][FIELD_TEXT_SIZE];
};

static void show_fields(struct trace_slice *slice, struct field_arguments *arguments,
                        const struct object_type *type, const void *object) {
	size_t count = 0;
	EACH_FIELD (field, type) {
		if (field->traits & NOT_IN_TRACES || !field_has_value(field, object)) {
			continue;
		}
		const char *text =
		    field_is_text(field) ? field_text(field, object, arguments->texts[count]) : NULL;
		arguments->items[count++] = (struct argument){
		    field->name, text, text == NULL ? (uint64_t)field_get(field, object) : 0,
		    field_is_time(field)};
	}
	slice->arguments = arguments->items;
	slice->argument_count = count;
}

static const char *keep(struct timeline *timeline, const char *text, size_t length) {
	return text != NULL ? intern(&timeline->strings, text, length, SIZE_MAX) : NULL;
}

/* `text` is a site, or else "file:line". */
static struct symbol resolve_source(struct timeline *timeline, const char *text, bool is_site) {
	const char *colon = strrchr(text, ':');
	if (!is_site) {
		return colon == NULL ? (struct symbol){0}
		                     : (struct symbol){NULL, keep(timeline, text, (size_t)(colon - text)),
		                                       (int)strtol(colon + 1, NULL, 10)};
	}
	size_t count;
	const struct module *modules = reader_modules(timeline->reader, &count);
	struct symbol found = symbols_find(&timeline->symbols, modules, count, text);
	found.function = keep(timeline, found.function, strlen(or_empty(found.function)));
	return found;
}

static struct symbol source_of(struct timeline *timeline, const char *text, bool is_site) {
	if (text == NULL) {
		return (struct symbol){0};
	}
	while (timeline->sources.count <= intern_index(text)) {
		array_add(&timeline->sources, ((struct symbol){.line = UNRESOLVED}));
	}
	struct symbol *source = &timeline->sources.items[intern_index(text)];
	return source->line != UNRESOLVED ? *source
	                                  : (*source = resolve_source(timeline, text, is_site));
}

static void add_call(struct timeline *timeline, const struct track *track,
                     const struct event *event, int64_t start_ns) {
	struct trace_slice slice = {
	    SLICE_CALL, event->keys[KEY_CALL],         category_names[event->category],
	    start_ns,   start_ns + event->duration_ns, .event = event};
	slice.source = source_of(timeline, event->keys[KEY_SITE], true);
	struct field_arguments arguments;
	show_fields(&slice, &arguments, &event_type, event);
	timeline->sink->begin(timeline->data, track, &slice);
	timeline->sink->end(timeline->data, track, slice.end_ns);
}

/* Whether the event lies in the group that the first `length` bytes of `path` name. */
static bool is_within(const struct event *event, const char *path, size_t length) {
	const char *group = event->keys[KEY_GROUP];
	return group != NULL && strncmp(group, path, length) == 0 &&
	       (group[length] == '\0' || group[length] == '/');
}

/* No event starts before the one before it has ended. */
static int64_t start_of(const struct event *event, int64_t now) {
	return max64(event->start_ns, now);
}

/* Adds events that share the first `offset` bytes of their group, and returns their end. */
static int64_t add_events(struct timeline *timeline, const struct track *track,
                          const struct event *event, const struct event *end, size_t offset,
                          int depth, int64_t now) {
	while (event < end) {
		const char *path = event->keys[KEY_GROUP];
		if (path == NULL || strlen(path) <= offset || depth == MAX_NESTING) {
			add_call(timeline, track, event, start_of(event, now));
			now = start_of(event, now) + event->duration_ns;
			event++;
			continue;
		}
		size_t length = offset + strcspn(path + offset, "/");
		struct trace_slice slice = {SLICE_GROUP, keep(timeline, path + offset, length - offset),
		                            "group", start_of(event, now), .end_ns = now};
		const struct event *next = event;
		for (; next < end && is_within(next, path, length); next++) {
			slice.end_ns = start_of(next, slice.end_ns) + next->duration_ns;
			if (next->keys[KEY_GROUP][length] == '\0') {
				slice.source = source_of(timeline, next->keys[KEY_LOCATION], false);
			}
		}
		timeline->sink->begin(timeline->data, track, &slice);
		now = add_events(timeline, track, event, next, length + 1, depth + 1, now);
		timeline->sink->end(timeline->data, track, now);
		event = next;
	}
	return now;
}

static void add_gpu_frame(struct timeline *timeline, struct trace_slice slice) {
	const struct frame *frame = timeline->frame;
	slice.category = "gpu-frame";
	slice.start_ns = slice.end_ns =
	    start_of(frame->events, frame->foreign ? timeline->next_foreign_ns : frame->start_ns);
	for (size_t i = 0; i < frame->event_count; i++) {
		slice.end_ns = start_of(&frame->events[i], slice.end_ns) + frame->events[i].duration_ns;
	}
	struct track *track = find_track(timeline, TRACK_GPU, frame->context, slice.start_ns, true);
	timeline->sink->begin(timeline->data, track, &slice);
	add_events(timeline, track, frame->events, frame->events + frame->event_count, 0, 0,
	           slice.start_ns);
	timeline->sink->end(timeline->data, track, slice.end_ns);
	track->busy_until = timeline->next_foreign_ns = slice.end_ns;
}

static void add_instants(struct timeline *timeline, const struct track *track) {
	const struct frame *frame = timeline->frame;
	for (size_t i = 0; i < frame->stall_count; i++) {
		const struct stall *stall = &frame->stalls[i];
		const struct argument arguments[] = {{"kind", .text = stall_kind_names[stall->kind]},
		                                     {"calls", .number = stall->calls},
		                                     {"cpuNs", .number = (uint64_t)stall->duration_ns}};
		struct trace_slice instant = {SLICE_INSTANT,
		                              stall->name,
		                              "stall",
		                              stall->start_ns,
		                              .arguments = arguments,
		                              .argument_count = LENGTH(arguments)};
		timeline->sink->begin(timeline->data, track, &instant);
	}
	for (size_t i = 0; i < frame->allocation_count; i++) {
		const struct allocation *allocation = &frame->allocations[i];
		const struct argument arguments[] = {{"count", .number = allocation->count},
		                                     {"bytes", .number = allocation->bytes}};
		struct trace_slice instant = {SLICE_INSTANT,          resource_names[allocation->kind],
		                              "allocation",           allocation->start_ns,
		                              .arguments = arguments, .argument_count = LENGTH(arguments)};
		timeline->sink->begin(timeline->data, track, &instant);
	}
}

static void add_cpu_frame(struct timeline *timeline, const struct trace_slice *slice) {
	const struct frame *frame = timeline->frame;
	struct track *track = find_track(timeline, TRACK_CPU, frame->thread, slice->start_ns, true);
	timeline->sink->begin(timeline->data, track, slice);
	add_instants(timeline, track);
	if (frame->swap_ns > 0 && frame->swap_ns <= frame->frame_ns) {
		timeline->sink->begin(timeline->data, track,
		                      &(struct trace_slice){SLICE_GROUP, "swap", "swap",
		                                            slice->end_ns - frame->swap_ns,
		                                            .end_ns = slice->end_ns});
		timeline->sink->end(timeline->data, track, slice->end_ns);
	}
	timeline->sink->end(timeline->data, track, slice->end_ns);
	track->busy_until = slice->end_ns;
}

/* Each sample is a pile of slices, as long as the time that it stands for. */
static void add_samples(struct timeline *timeline) {
	const struct frame *frame = timeline->frame;
	for (size_t i = 0; timeline->stacks != NULL && i < frame->sample_count; i++) {
		const struct cpu_sample *sample = &frame->samples[i];
		uint32_t path[DEEPEST_STACK];
		uint32_t leaf = stack_tree_find(timeline->stacks, sample);
		struct track *track =
		    leaf != NO_NODE ? find_track(timeline, TRACK_STACKS, sample->thread, INT64_MAX, true)
		                    : NULL;
		size_t length = track != NULL && track->busy_until < sample->at_ns
		                    ? stack_tree_path(timeline->stacks, leaf, path)
		                    : 0;
		for (size_t depth = 0; depth < length; depth++) {
			struct trace_slice slice = {
			    SLICE_GROUP, timeline->stacks->nodes.items[path[depth]].function, "sample",
			    max64(sample->at_ns - sample->ns, track->busy_until), .end_ns = sample->at_ns};
			timeline->sink->begin(timeline->data, track, &slice);
		}
		for (size_t depth = 0; depth < length; depth++) {
			timeline->sink->end(timeline->data, track, sample->at_ns);
			track->busy_until = sample->at_ns;
		}
	}
}

/* A counter gets a track with its first value that is not 0. */
static void add_counter(struct timeline *timeline, uint32_t which, int64_t ns, double value) {
	const struct track *track =
	    find_track(timeline, which >= COUNTER_GPU_BYTES ? TRACK_BYTE_COUNTER : TRACK_TIME_COUNTER,
	               which, ns, value != 0);
	if (track != NULL) {
		timeline->sink->counter(timeline->data, track, ns, value);
	}
}

void timeline_add(struct timeline *timeline, const struct frame *frame) {
	if (frame->experiment != NULL) {
		return;
	}
	timeline->frame = frame;
	bool timed = frame->timing != TIMING_NONE;
	bool has_gpu_work = timed && frame->event_count > 0;
	int64_t start_ns = frame->foreign ? timeline->next_foreign_ns : frame->start_ns;
	char name[32];
	snprintf(name, sizeof(name), "Frame %" PRIu64, frame->number);
	struct trace_slice slice = {SLICE_FRAME,
	                            name,
	                            "cpu-frame",
	                            start_ns,
	                            start_ns + frame->frame_ns,
	                            .flow = has_gpu_work && !frame->foreign ? ++timeline->flows : 0};
	struct field_arguments arguments;
	if (frame->foreign) {
		arguments.items[0] = (struct argument){"frame", .number = frame->number};
		slice.arguments = arguments.items;
		slice.argument_count = 1;
	} else {
		show_fields(&slice, &arguments, &frame_type, frame);
		add_cpu_frame(timeline, &slice);
		add_samples(timeline);
		add_counter(timeline, COUNTER_FRAME, start_ns, to_ms(frame->frame_ns));
	}
	if (has_gpu_work) {
		add_gpu_frame(timeline, slice);
	}
	struct frame_totals totals = frame_totals(frame);
	for (uint32_t category = 0; timed && category < CATEGORY_COUNT; category++) {
		add_counter(timeline, category, start_ns, to_ms(totals.category_ns[category]));
	}
	if (frame->memory.resident_bytes != 0) {
		add_counter(timeline, COUNTER_GPU_BYTES, slice.end_ns, (double)frame->memory.gpu_bytes);
		add_counter(timeline, COUNTER_RESIDENT, slice.end_ns, (double)frame->memory.resident_bytes);
		add_counter(timeline, COUNTER_VIRTUAL, slice.end_ns, (double)frame->memory.virtual_bytes);
	}
}

void timeline_finish(struct timeline *timeline) {
	HASH_CLEAR(hh, timeline->first_tracks);
	for (size_t i = 0; i < timeline->tracks.count; i++) {
		free(timeline->tracks.items[i]->name);
		free(timeline->tracks.items[i]);
	}
	intern_table_finish(&timeline->strings);
	array_finish(&timeline->tracks);
	array_finish(&timeline->sources);
	symbols_finish(&timeline->symbols);
}
