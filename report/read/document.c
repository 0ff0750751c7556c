#include "report/read/fields.h"

#define MAX_RUN_SIZE ((size_t)8 << 20)

/* Loops over the members of an object that are not null: SQL engines write an absent key so. */
#define EACH_MEMBER(index) \
	for (size_t index = 0; scan_member(scanner, index); (index)++) \
		if (!scan_null(scanner))

/* Appends an item to one of the document's arrays, or fails the scan. */
#define APPEND(array, item) \
	do { \
		if (array_reserve(array, (array)->count + 1)) { \
			(array)->items[(array)->count++] = (item); \
		} else { \
			scanner_fail(scanner, "out of memory"); \
		} \
	} while (0)

static int64_t scan_duration(struct scanner *scanner) {
	int64_t ns = scan_ms(scanner);
	if (ns > MAX_DURATION_NS) {
		scanner_fail(scanner, "\"%.*s\" is too long to be true", (int)scanner->key.length,
		             scanner->key.text);
		return 0;
	}
	return ns;
}

static void scan_stall(struct document *document, struct scanner *scanner) {
	struct stall stall = {.calls = 1};
	EACH_MEMBER (i) {
		if (KEY_IS("name")) {
			stall.name = scan_interned(document, scanner);
		} else if (KEY_IS("kind")) {
			stall.kind = scan_keyword(scanner, stall_kind_names, STALL_KIND_COUNT);
		} else if (KEY_IS("calls")) {
			stall.calls = scan_uint32(scanner);
		} else if (KEY_IS("cpuMs")) {
			stall.duration_ns = scan_duration(scanner);
		} else if (KEY_IS("longestMs")) {
			stall.longest_ns = scan_duration(scanner);
		} else if (KEY_IS("startMs")) {
			stall.start_ns = scan_ms(scanner);
		} else {
			scan_skip(scanner);
		}
	}
	if (stall.name == NULL) {
		scanner_fail(scanner, "a stall needs \"name\"");
	}
	APPEND(&document->stalls, stall);
}

static void scan_allocation(struct document *document, struct scanner *scanner) {
	struct allocation allocation = {.count = 1};
	EACH_MEMBER (i) {
		if (KEY_IS("kind")) {
			allocation.kind = scan_keyword(scanner, resource_names, RESOURCE_COUNT);
		} else if (KEY_IS("count")) {
			allocation.count = scan_uint32(scanner);
		} else if (KEY_IS("bytes")) {
			allocation.bytes = scan_uint(scanner, INT64_MAX);
		} else if (KEY_IS("startMs")) {
			allocation.start_ns = scan_ms(scanner);
		} else {
			scan_skip(scanner);
		}
	}
	APPEND(&document->allocations, allocation);
}

static void scan_module(struct document *document, struct scanner *scanner) {
	struct module module = {0};
	EACH_MEMBER (i) {
		if (KEY_IS("name")) {
			module.name = scan_interned(document, scanner);
		} else if (KEY_IS("path")) {
			module.path = scan_interned(document, scanner);
		} else if (KEY_IS("buildId")) {
			module.build_id = scan_interned(document, scanner);
		} else {
			scan_skip(scanner);
		}
	}
	if (module.name == NULL || module.path == NULL) {
		scanner_fail(scanner, "a module needs \"name\" and \"path\"");
	}
	APPEND(&document->modules, module);
}

static void scan_list(struct document *document, struct scanner *scanner,
                      void (*scan_item)(struct document *, struct scanner *)) {
	for (size_t i = 0; scan_element(scanner, i); i++) {
		scan_item(document, scanner);
	}
}

static void scan_memory(struct scanner *scanner, struct memory *memory) {
	EACH_MEMBER (i) {
		uint64_t *bytes = KEY_IS("gpuBytes")        ? &memory->gpu_bytes
		                  : KEY_IS("residentBytes") ? &memory->resident_bytes
		                  : KEY_IS("virtualBytes")  ? &memory->virtual_bytes
		                                            : NULL;
		if (bytes != NULL) {
			*bytes = scan_uint(scanner, INT64_MAX);
		} else {
			scan_skip(scanner);
		}
	}
}

static void scan_run(struct document *document, struct scanner *scanner) {
	struct slice text = scan_skip(scanner);
	if (scanner->fault != SCAN_OK) {
		return;
	}
	json_decref(document->run);
	document->run = text.length > MAX_RUN_SIZE ? NULL : json_loadb(text.text, text.length, 0, NULL);
	double format = json_number_value(json_object_get(document->run, "format"));
	if (format < 1) {
		scanner_fail(scanner, "\"run\" must be an object with a \"format\" number");
	} else if (format > REPORT_FORMAT) {
		scanner_fail(
		    scanner,
		    "the report has format %g, and this glprof reads up to format %d: use a newer glprof",
		    format, REPORT_FORMAT);
	}
}

/* Returns false if the key is not one of a frame's plain values. */
static bool scan_value(struct document *document, struct scanner *scanner) {
	struct frame *frame = &document->frame;
	if (KEY_IS("source")) {
		frame->source = scan_interned(document, scanner);
	} else if (KEY_IS("gpu")) {
		frame->gpu = scan_interned(document, scanner);
	} else if (KEY_IS("driver")) {
		frame->driver = scan_interned(document, scanner);
	} else if (KEY_IS("contextName")) {
		frame->context_name = scan_interned(document, scanner);
	} else if (KEY_IS("frame")) {
		frame->number = scan_uint(scanner, INT64_MAX);
		frame->foreign = false;
	} else if (KEY_IS("context")) {
		frame->context = scan_uint32(scanner);
	} else if (KEY_IS("thread")) {
		frame->thread = scan_uint32(scanner);
	} else if (KEY_IS("boundary")) {
		frame->boundary = scan_keyword(scanner, boundary_names, BOUNDARY_COUNT);
	} else if (KEY_IS("detail")) {
		frame->detail = scan_keyword(scanner, detail_names, DETAIL_COUNT);
	} else if (KEY_IS("timing")) {
		frame->timing = scan_keyword(scanner, timing_names, TIMING_COUNT);
	} else if (KEY_IS("startMs")) {
		frame->start_ns = scan_ms(scanner);
	} else if (KEY_IS("frameMs")) {
		frame->frame_ns = scan_duration(scanner);
	} else if (KEY_IS("swapMs")) {
		frame->swap_ns = scan_duration(scanner);
	} else if (KEY_IS("overheadMs")) {
		frame->overhead_ns = scan_duration(scanner);
	} else if (KEY_IS("floorMs")) {
		frame->floor_ns = scan_duration(scanner);
	} else if (KEY_IS("dropped")) {
		frame->dropped = scan_uint(scanner, INT64_MAX);
	} else if (KEY_IS("lostFrames")) {
		frame->lost_frames = scan_uint(scanner, INT64_MAX);
	} else {
		return false;
	}
	return true;
}

void document_scan(struct document *document, struct scanner *scanner) {
	struct frame *frame = &document->frame;
	*frame = (struct frame){.source = "", .gpu = "", .context = 1, .foreign = true};
	json_decref(document->run);
	document->run = NULL;
	document->stalls.count = document->allocations.count = document->modules.count = 0;
	bool has_events = false;
	EACH_MEMBER (i) {
		if (KEY_IS("events")) {
			events_scan(document, scanner);
			has_events = true;
		} else if (KEY_IS("run")) {
			scan_run(document, scanner);
		} else if (KEY_IS("memory")) {
			scan_memory(scanner, &frame->memory);
		} else if (KEY_IS("stalls")) {
			scan_list(document, scanner, scan_stall);
		} else if (KEY_IS("allocations")) {
			scan_list(document, scanner, scan_allocation);
		} else if (KEY_IS("modules")) {
			scan_list(document, scanner, scan_module);
		} else if (!scan_value(document, scanner)) {
			scan_skip(scanner);
		}
	}
	if (scanner->fault == SCAN_OK && !has_events) {
		scanner->at--; /* at the closing brace: more text would not help */
		scanner_fail(scanner, "not a timing document: it has no \"events\"");
	}
	frame->events = document->events.items;
	frame->event_count = document->events.count;
	frame->stalls = document->stalls.items;
	frame->stall_count = document->stalls.count;
	frame->allocations = document->allocations.items;
	frame->allocation_count = document->allocations.count;
	frame->modules = document->modules.items;
	frame->module_count = document->modules.count;
}

void document_finish(struct document *document) {
	json_decref(document->run);
	events_finish(document);
	array_finish(&document->stalls);
	array_finish(&document->allocations);
	array_finish(&document->modules);
	intern_table_finish(&document->strings);
}
