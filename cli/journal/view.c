#include "cli/journal/view.h"

#include <sys/mman.h>
#include <sys/stat.h>

static int by_key(const void *a, const void *b) {
	return ORDER((*(const struct journal_record *const *)a)->key,
	             (*(const struct journal_record *const *)b)->key);
}

static const char *text_of(const struct journal_record *record) {
	return memchr(record + 1, '\0', record->size - sizeof(*record)) != NULL
	           ? (const char *)(record + 1)
	           : NULL;
}

static const char *text_at(const struct journal_view *view, uint64_t address) {
	const struct journal_record *wanted = &(struct journal_record){.key = address};
	const struct journal_record **found = array_find(&view->texts, &wanted, by_key);
	return found != NULL ? text_of(*found) : NULL;
}

/* From the process's layout to ours. Returns false if a value cannot be right. */
static bool convert(const struct journal_view *view, int index, const void *theirs, void *ours) {
	const struct object_type *type = journal_object_type(index);
	const struct journal_type *layout = &view->header->types[index];
	bool valid = true;
	memset(ours, 0, type->size);
	for (size_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		int64_t value = field_get(&(struct field){.offset = layout->fields[i].offset,
		                                          .size = (uint8_t)layout->fields[i].size},
		                          theirs);
		if (field->type == FIELD_TEXT) {
			value = (intptr_t)text_at(view, (uint64_t)value);
			valid &= value != 0 || !(field->traits & FIELD_REQUIRED);
		}
		valid &= field->type != FIELD_KEYWORD || value < field->word_count;
		field_set(field, ours, value);
	}
	return valid;
}

static bool has_sound_layouts(const struct journal_header *header) {
	bool sound = strncmp(header->version, GLPROF_VERSION, sizeof(header->version)) == 0;
	for (int index = 0; sound && index <= JOURNAL_FRAME_TYPE; index++) {
		const struct journal_type *layout = &header->types[index];
		sound = layout->field_count == journal_object_type(index)->field_count &&
		        layout->count_offset + sizeof(uint32_t) <= header->types[JOURNAL_FRAME_TYPE].size;
		for (size_t i = 0; sound && i < layout->field_count; i++) {
			sound = layout->fields[i].size > 0 &&
			        layout->fields[i].offset + layout->fields[i].size <= layout->size;
		}
	}
	return sound;
}

/* Where records of that kind go, if this one is large enough to be one. */
static struct record_list *list_for(struct journal_view *view, const struct journal_record *record,
                                    struct record_list *objects) {
	const struct journal_type *types = view->header->types;
	size_t rest = record->size - sizeof(*record);
	switch ((uint32_t)record->kind) {
	case JOURNAL_TEXT:
		return &view->texts;
	case JOURNAL_MODULE:
		return rest >= types[LIST_MODULES].size ? objects : NULL;
	case JOURNAL_DESCRIPTION:
		return rest >= types[LIST_DESCRIPTIONS].size ? objects : NULL;
	case JOURNAL_REPORT:
		return record->size >= sizeof(struct journal_report) ? &view->reports : NULL;
	case JOURNAL_ENDED:
	case JOURNAL_DELIVERED:
		return record->size >= sizeof(struct journal_frame) + types[JOURNAL_FRAME_TYPE].size
		           ? &view->frames
		           : NULL;
	default:
		return NULL;
	}
}

static void index_block(struct journal_view *view, size_t block, struct record_list *objects) {
	size_t at = block * JOURNAL_BLOCK_SIZE;
	size_t end = (size_t)min64((int64_t)at + view->header->used[block], (int64_t)view->size);
	while (end - at >= sizeof(struct journal_record)) {
		const struct journal_record *record = (const void *)((const char *)view->header + at);
		if (record->size < sizeof(*record) || record->size > end - at || record->size % 8 != 0) {
			return;
		}
		struct record_list *list = list_for(view, record, objects);
		if (list != NULL) {
			array_add(list, record);
		} else if (record->kind == JOURNAL_RUN) {
			view->run = text_of(record);
		}
		at += record->size;
	}
}

/* An encoder knows them by position, so each list ends at its first gap. */
static void take_objects(struct journal_view *view, const struct record_list *objects) {
	for (size_t i = 0; i < objects->count; i++) {
		const struct journal_record *record = objects->items[i];
		struct module module;
		struct description description;
		if (record->kind == JOURNAL_MODULE && record->key == view->modules.count &&
		    convert(view, LIST_MODULES, record + 1, &module)) {
			array_add(&view->modules, module);
		} else if (record->kind == JOURNAL_DESCRIPTION && record->key == view->descriptions.count &&
		           convert(view, LIST_DESCRIPTIONS, record + 1, &description)) {
			array_add(&view->descriptions, description);
		}
	}
}

bool journal_view_init(struct journal_view *view, int fd) {
	struct stat status;
	SCOPED struct record_list objects = {0};
	*view = (struct journal_view){0};
	void *memory = fstat(fd, &status) == 0 && (size_t)status.st_size >= JOURNAL_BLOCK_SIZE
	                   ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
	                   : MAP_FAILED;
	if (memory == MAP_FAILED) {
		return false;
	}
	view->header = memory;
	view->size = (size_t)status.st_size;
	if (!has_sound_layouts(view->header)) {
		return false;
	}
	for (size_t block = 1; block < JOURNAL_MAX_BLOCKS && block < view->size / JOURNAL_BLOCK_SIZE;
	     block++) {
		index_block(view, block, &objects);
	}
	array_sort(&view->texts, by_key);
	array_sort(&view->frames, by_key);
	array_sort(&objects, by_key);
	take_objects(view, &objects);
	return true;
}

void journal_view_finish(struct journal_view *view) {
	if (view->header != NULL) {
		munmap((void *)view->header, view->size);
	}
	array_finish(&view->texts);
	array_finish(&view->reports);
	array_finish(&view->frames);
	array_finish(&view->modules);
	array_finish(&view->descriptions);
	for (int id = 0; id < LIST_COUNT; id++) {
		array_finish(&view->lists[id]);
	}
}

bool journal_view_owns(const struct journal_view *view, const struct journal_report *report,
                       const struct journal_frame *frame) {
	return frame->report == (uint64_t)((const char *)report - (const char *)view->header);
}

/* The process may have ended while it put the times in. */
static void clear_times(struct frame *frame) {
	frame->timing = TIMING_NONE;
	frame->fragments_counted = false;
	for (size_t i = 0; i < frame->event_count; i++) {
		frame->events[i].duration_ns = 0;
	}
}

bool journal_view_read(struct journal_view *view, const struct journal_frame *record,
                       struct frame *frame) {
	const struct journal_type *types = view->header->types;
	const char *packed = (const char *)(record + 1);
	size_t size = record->record.size - sizeof(*record);
	size_t at = types[JOURNAL_FRAME_TYPE].size;
	bool valid = convert(view, JOURNAL_FRAME_TYPE, packed, frame);
	for (int id = 0; valid && id < LIST_COUNT; id++) {
		uint32_t count; /* the low half of a size_t */
		size_t own_size = frame_lists[id].type->size;
		memcpy(&count, packed + types[id].count_offset, sizeof(count));
		char *items = count <= (size - at) / types[id].size
		                  ? buffer_room(&view->lists[id], count * own_size)
		                  : NULL;
		valid = items != NULL;
		for (size_t i = 0; valid && i < count; i++, at += types[id].size) {
			valid = convert(view, id, packed + at, items + i * own_size);
		}
		frame_list_set(frame, id, (struct list_items){items, count});
	}
	if (!valid) {
		return false;
	}
	if (record->record.kind == JOURNAL_ENDED) {
		clear_times(frame);
	}
	frame_set_origin(frame, view->header->origin_ns);
	frame->modules = view->modules.items;
	frame->module_count = view->modules.count;
	frame->descriptions = view->descriptions.items;
	frame->description_count = view->descriptions.count;
	return true;
}
