#include "report/render/trace/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/intern.h"

#define MAX_NESTING 64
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
	bool extra = false;
	for (size_t i = 0; i < timeline->tracks.count; i++) {
		struct track *track = timeline->tracks.items[i];
		if (track->kind == kind && track->owner == owner) {
			if (track->busy_until <= start_ns || timeline->sink->overlap_allowed) {
				return track;
			}
			extra = true;
		}
	}
	struct track *track = create ? malloc(sizeof(*track)) : NULL;
	char *name = track != NULL ? name_track(timeline->frame, kind, owner, extra) : NULL;
	if (name == NULL || array_push(&timeline->tracks) == NULL) {
		timeline->failed |= create;
		free(name);
		free(track);
		return NULL;
	}
	timeline->tracks.items[timeline->tracks.count - 1] = track;
	int rank = (int)kind * RANKS_A_KIND + (int)(owner % (RANKS_A_KIND / 2)) * 2 + extra;
	*track = (struct track){kind, (uint32_t)timeline->tracks.count, owner, rank, name, 0};
	timeline->sink->track(timeline->data, track, timeline->frame->source);
	return track;
}

static void add_text(struct trace_slice *slice, const char *name, const char *text) {
	if (text != NULL) {
		slice->arguments[slice->argument_count++] = (struct argument){name, text, 0};
	}
}

static void add_number(struct trace_slice *slice, const char *name, uint64_t number, bool always) {
	if (number != 0 || always) {
		slice->arguments[slice->argument_count++] = (struct argument){name, NULL, number};
	}
}

static struct symbol *resolve_source(struct timeline *timeline, const char *text, bool is_site) {
	struct symbol found = {0};
	size_t file_length = 0;
	if (is_site) {
		size_t count;
		const struct module *modules = reader_modules(timeline->reader, &count);
		found = symbols_find(&timeline->symbols, modules, count, text);
		file_length = found.file != NULL ? strlen(found.file) : 0;
	} else if (strrchr(text, ':') != NULL) {
		file_length = (size_t)(strrchr(text, ':') - text);
		found =
		    (struct symbol){.file = text, .line = (int)strtol(text + file_length + 1, NULL, 10)};
	}
	struct symbol *copy = malloc(sizeof(*copy));
	if (copy != NULL) {
		*copy = (struct symbol){found.function != NULL ? strdup(found.function) : NULL,
		                        found.file != NULL ? strndup(found.file, file_length) : NULL,
		                        found.line};
	}
	return copy;
}

static struct symbol source_of(struct timeline *timeline, const char *text, bool is_site) {
	size_t index = text != NULL ? intern_index(text) : 0;
	if (text == NULL || !array_reserve(&timeline->sources, index + 1)) {
		return (struct symbol){0};
	}
	while (timeline->sources.count <= index) {
		timeline->sources.items[timeline->sources.count++] = NULL;
	}
	struct symbol **source = &timeline->sources.items[index];
	*source = *source != NULL ? *source : resolve_source(timeline, text, is_site);
	return *source != NULL ? **source : (struct symbol){0};
}

static void add_call(struct timeline *timeline, const struct track *track,
                     const struct event *event, int64_t start_ns) {
	struct trace_slice slice = {
	    SLICE_CALL, event->keys[KEY_CALL],         category_names[event->category],
	    start_ns,   start_ns + event->duration_ns, .event = event};
	slice.source = source_of(timeline, event->keys[KEY_SITE], true);
	add_number(&slice, "eventId", event->id, true);
	add_number(&slice, "calls", event->calls, true);
	for (int key = KEY_CALL + 1; key < KEY_COUNT; key++) {
		add_text(&slice, key_names[key], event->keys[key]);
	}
	add_number(&slice, "vertices", event->work.vertices, false);
	add_number(&slice, "instances", event->work.instances, false);
	add_number(&slice, "workGroups", event->work.work_groups, false);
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
		char *name = strndup(path + offset, length - offset);
		struct trace_slice slice = {SLICE_GROUP, name != NULL ? name : "", "group",
		                            start_of(event, now), .end_ns = now};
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
		free(name);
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
	if (track != NULL) {
		timeline->sink->begin(timeline->data, track, &slice);
		add_events(timeline, track, frame->events, frame->events + frame->event_count, 0, 0,
		           slice.start_ns);
		timeline->sink->end(timeline->data, track, slice.end_ns);
		track->busy_until = timeline->next_foreign_ns = slice.end_ns;
	}
}

static void add_marks(struct timeline *timeline, const struct track *track) {
	const struct frame *frame = timeline->frame;
	for (size_t i = 0; i < frame->stall_count; i++) {
		const struct stall *stall = &frame->stalls[i];
		struct trace_slice mark = {SLICE_MARK, stall->name, "stall", .start_ns = stall->start_ns};
		add_text(&mark, "kind", stall_kind_names[stall->kind]);
		add_number(&mark, "calls", stall->calls, true);
		add_number(&mark, "cpuNs", (uint64_t)stall->duration_ns, true);
		timeline->sink->begin(timeline->data, track, &mark);
	}
	for (size_t i = 0; i < frame->allocation_count; i++) {
		const struct allocation *allocation = &frame->allocations[i];
		struct trace_slice mark = {SLICE_MARK, resource_names[allocation->kind], "allocation",
		                           .start_ns = allocation->start_ns};
		add_number(&mark, "count", allocation->count, true);
		add_number(&mark, "bytes", allocation->bytes, true);
		timeline->sink->begin(timeline->data, track, &mark);
	}
}

static void add_cpu_frame(struct timeline *timeline, const struct trace_slice *slice) {
	const struct frame *frame = timeline->frame;
	struct track *track = find_track(timeline, TRACK_CPU, frame->thread, slice->start_ns, true);
	if (track == NULL) {
		return;
	}
	timeline->sink->begin(timeline->data, track, slice);
	add_marks(timeline, track);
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
	add_number(&slice, "frame", frame->number, true);
	if (!frame->foreign) {
		add_number(&slice, "context", frame->context, true);
		add_text(&slice, "boundary", boundary_names[frame->boundary]);
		add_text(&slice, "detail", detail_names[frame->detail]);
		add_text(&slice, "timing", timing_names[frame->timing]);
		add_number(&slice, "dropped", frame->dropped, false);
		add_cpu_frame(timeline, &slice);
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
	for (size_t i = 0; i < timeline->tracks.count; i++) {
		free(timeline->tracks.items[i]->name);
		free(timeline->tracks.items[i]);
	}
	for (size_t i = 0; i < timeline->sources.count; i++) {
		struct symbol *source = timeline->sources.items[i];
		if (source != NULL) {
			free((char *)source->function);
			free((char *)source->file);
		}
		free(source);
	}
	array_finish(&timeline->tracks);
	array_finish(&timeline->sources);
	symbols_finish(&timeline->symbols);
}
